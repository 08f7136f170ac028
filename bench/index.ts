// npm run bench [-- NAME...]: runs each NAME.bench.ts beside this file, whose default export gives its figures.
import { globSync } from 'node:fs';
import { cpus } from 'node:os';
import type { Figure } from './measure.ts';

const all = globSync('*.bench.ts', { cwd: import.meta.dirname }).map((file) => file.replace('.bench.ts', ''));
const names = process.argv.length > 2 ? process.argv.slice(2) : all.sort();
const unknown = names.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Use one of: ${all.join(', ')}`);

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Node ${process.versions.node}\n`);
console.log('| Measure | Beside | Measured | Ratio | Target | Met |\n|---|---|---|---|---|---|');
for (const name of names) {
  const figures: Figure[] = await (await import(`./${name}.bench.ts`)).default();
  for (const { measure, beside, detail, ratio, target } of figures) {
    const met = 'atMost' in target ? ratio <= target.atMost : ratio >= target.atLeast;
    const goal = 'atMost' in target ? `≤ ${target.atMost}` : `≥ ${target.atLeast}`;
    console.log(
      `| ${measure} | ${beside} | ${detail} | ${Number(ratio.toPrecision(3))} | ${goal} | ${met ? 'yes' : 'NO'} |`,
    );
    if (!met) process.exitCode = 1;
  }
}
