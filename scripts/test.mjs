// npm test [-- unit|e2e|host [the runner's arguments]]
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ensureTestSetup, runIsolated } from './setup/isolate.mjs';
import { buildCommand, ensurePackages, ensureTestClis } from './setup/packages.mjs';
import { ROOT, readJson, run, SetupError, say, script, tool } from './setup/run.mjs';
import { judge, readPlaywright, readVitest } from './setup/tally.mjs';

const [only, ...runnerArgs] = process.argv.slice(2);
const results = [];
const FASTER_STARTS = {
  // Every world of `test/support/world.ts` shares it.
  NODE_COMPILE_CACHE: join(ROOT, '.scratch', 'compile-cache'),
  // Node forks to start a program, which copies its page tables. With huge pages, a large worker does so five times faster.
  GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1',
};
const FAILURES_NAMED = 10;
const HOST_TESTS = ['src/', 'test/host/', 'test/connect/', 'test/stored-data/'];

async function step(name, work) {
  say(name);
  const started = Date.now();
  const result = await work();
  results.push({ name, seconds: Math.round((Date.now() - started) / 1000), ...result });
  return result.failed === 0;
}

/** A check counts as one test. */
const check = (name, command) =>
  step(name, async () => {
    const failed = (await run(command)) === 0 ? 0 : 1;
    return { passed: 1 - failed, failed, skipped: 0 };
  });

const suite = (name, read, start) =>
  step(name, async () => {
    const report = join(ROOT, 'test-results', `${name.toLowerCase()}.json`);
    rmSync(report, { force: true });
    return judge(await start(report), existsSync(report) ? read(readJson(report)) : undefined);
  });

const vitest = (start, ...filters) =>
  suite('Vitest', readVitest, (report) =>
    start([
      ...tool('vitest'),
      'run',
      '--reporter=default',
      '--reporter=json',
      `--outputFile.json=${report}`,
      ...filters,
      ...runnerArgs,
    ]),
  );

const SUITES = {
  unit: () => vitest((command) => runIsolated(command, FASTER_STARTS)),
  // It needs no Electron and no system package. On Windows, vitest.config.ts has a shorter list of files.
  host: () => vitest(runIsolated, ...(process.platform === 'win32' ? [] : HOST_TESTS)),
  e2e: () =>
    suite('Playwright', readPlaywright, (report) =>
      runIsolated([...tool('@playwright/test', 'playwright'), 'test', '--reporter=list,json', ...runnerArgs], {
        ...FASTER_STARTS,
        PLAYWRIGHT_JSON_OUTPUT_FILE: report,
      }),
    ),
};

await script(async () => {
  if (only && !Object.hasOwn(SUITES, only))
    throw new SetupError(`"${only}" is no suite. Use: npm test -- unit|e2e|host [FILE]`);
  await (only === 'host' ? ensurePackages().then(ensureTestClis) : ensureTestSetup());
  if (!only || only === 'host') {
    await check('Biome', [...tool('@biomejs/biome', 'biome'), 'check', '--error-on-warnings']);
    await check('Types of the host', [...tool('typescript', 'tsc'), '-p', 'tsconfig.json']);
    await check('Types of the window', [...tool('typescript', 'tsc'), '-p', 'tsconfig.web.json']);
  }
  if (await check('Build', buildCommand())) {
    for (const name of only ? [only] : ['unit', 'e2e']) await SUITES[name]();
  }

  console.log();
  for (const { name, seconds, failed, skipped, failures } of results) {
    console.log(`${failed ? 'FAIL' : 'ok  '} ${name} (${seconds} s${skipped ? `, ${skipped} skipped` : ''})`);
    // A log's reader may get only its end.
    if (failed && failures?.length === 0) console.log('       An error outside the tests. See its output above.');
    for (const failure of failures?.slice(0, FAILURES_NAMED) ?? []) console.log(`       ${failure}`);
  }
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`${total('passed')} passed, ${total('failed')} failed`);
  return total('failed') === 0 ? 0 : 1;
});
