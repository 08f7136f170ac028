// npm run check:clis [-- CLI[@oldest|newest|VERSION]… [Vitest's options]]
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { chooseReleases, installRelease } from './setup/cli-releases.mjs';
import { ensureTestSetup, runIsolated } from './setup/isolate.mjs';
import { build } from './setup/packages.mjs';
import { ROOT, readJson, SetupError, say, script, tool } from './setup/run.mjs';
import { judge, readVitest } from './setup/tally.mjs';

const words = process.argv.slice(2);
const firstOption = words.findIndex((word) => word.startsWith('-'));
const [wanted, options] = firstOption < 0 ? [words, []] : [words.slice(0, firstOption), words.slice(firstOption)];

async function check(release) {
  if (release.lacks) return { note: `not tested, because the registry lacks ${release.lacks}` };
  const bin = await installRelease(release).catch((error) => {
    // One release that cannot be installed must not hide how the others fare.
    if (!(error instanceof SetupError) || error.message.startsWith('Stopped')) throw error;
    say(error.message);
  });
  if (!bin) return { passed: 0, failed: 1, skipped: 0, note: 'could not be installed' };
  const report = join(ROOT, 'test-results', `${release.name}-${release.version}.json`);
  rmSync(report, { force: true });
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
  const code = await runIsolated(
    [...tool('vitest'), 'run', '--config=test/clis/vitest.config.mts', ...reporters, ...release.tests, ...options],
    {
      BELAY_TEST_CLI: JSON.stringify({ name: release.name, version: release.version, bin }),
      NODE_COMPILE_CACHE: join(ROOT, '.scratch', 'compile-cache'),
    },
  );
  return judge(code, existsSync(report) ? readVitest(readJson(report)) : undefined);
}

await script(async () => {
  const releases = chooseReleases(wanted);
  await ensureTestSetup();
  await build();
  const results = [];
  for (const release of releases) {
    const title = `${release.name} ${release.version}`;
    say(title);
    results.push({ title, ...(await check(release)) });
  }

  console.log();
  for (const { title, passed, failed, skipped, note } of results) {
    const verdict = failed ? 'FAIL' : passed ? 'ok  ' : 'SKIP';
    console.log(`${verdict} ${title}: ${note ?? `${passed} passed, ${failed} failed, ${skipped} skipped`}`);
  }
  return results.some(({ failed }) => failed) ? 1 : 0;
});
