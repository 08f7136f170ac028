// npm run bench [-- NAME... FLAGS]: runs each NAME.bench.ts beside this file, whose default export gives its figures.
import { globSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import type { Figure } from './measure.ts';
import { benchmarkNames } from './options.ts';

const all = globSync('*.bench.ts', { cwd: import.meta.dirname }).map((file) => file.replace('.bench.ts', ''));
const names = benchmarkNames.length > 0 ? benchmarkNames : all.sort();
const unknown = names.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Use one of: ${all.join(', ')}`);

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Node ${process.versions.node}\n`);
console.log('| Measure | Beside | Measured | Ratio | Target | Met |\n|---|---|---|---|---|---|');
for (const name of names) {
  const figures: Figure[] | AsyncIterable<Figure> = await (await import(`./${name}.bench.ts`)).default();
  for await (const { measure, beside, detail, ratio, target } of figures) {
    const met = 'atMost' in target ? ratio <= target.atMost : ratio >= target.atLeast;
    const goal = 'atMost' in target ? `≤ ${target.atMost}` : `≥ ${target.atLeast}`;
    console.log(
      `| ${measure} | ${beside} | ${detail} | ${Number(ratio.toPrecision(3))} | ${goal} | ${met ? 'yes' : 'NO'} |`,
    );
    if (!met) process.exitCode = 1;
  }
}
console.log(`\nLoad average of the last five minutes: ${loadavg()[1]?.toFixed(1)}`);
