import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runIsolated } from './isolate.mjs';
import { npmCommand } from './packages.mjs';
import { mustRun, outputOf, ROOT, readJson, SetupError, say } from './run.mjs';

/** By the name of its program: each CLI's package, its oldest supported version, and the test files for it. */
const LANE = readJson(join(ROOT, 'test', 'clis', 'lane.json'));

/** The highest that is no preview. A mirror's `latest` tag may lag behind. */
function newestOf(packageName) {
  const version = [JSON.parse(outputOf(npmCommand('view', packageName, 'versions', '--json')) ?? '[]')]
    .flat()
    .filter((each) => /^[\d.]+$/.test(each))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
  if (!version) throw new SetupError(`The registry did not tell the newest version of ${packageName}.`);
  return version;
}

/** Reads words such as `codex`, `codex@oldest` and `codex@0.163.0`. None means both ends of every CLI. */
export function chooseReleases(words, newest = newestOf) {
  const releases = (words.length > 0 ? words : Object.keys(LANE)).flatMap((word) => {
    const [, name, which] = /^([^@]*)(?:@(oldest|newest|\d+\.\d+\.\d+[\w.-]*))?$/.exec(word) ?? [];
    if (!Object.hasOwn(LANE, name)) {
      const names = Object.keys(LANE).join(', ');
      throw new SetupError(`"${word}" is no release. Use one of ${names}, alone or with @oldest, @newest or @VERSION.`);
    }
    const cli = LANE[name];
    return (which ? [which] : ['oldest', 'newest']).map((each) => {
      const version = each === 'newest' ? newest(cli.package) : each === 'oldest' ? cli.oldest : each;
      return { name, package: cli.package, version, tests: cli.tests };
    });
  });
  return [...new Map(releases.map((release) => [`${release.name}@${release.version}`, release])).values()];
}

/** Installs a release once, in a folder of its own, and returns the path of its program. */
export async function installRelease({ name, package: packageName, version }) {
  const folder = join(ROOT, '.scratch', 'clis', `${name}-${version}`);
  const finished = join(folder, 'installed');
  if (!existsSync(finished)) {
    say(`Installing ${packageName}@${version}`);
    mkdirSync(folder, { recursive: true });
    const manifest = { private: true, dependencies: { [packageName]: version }, allowScripts: { [packageName]: true } };
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
    const npm = (...args) => npmCommand(...args, '--prefix', folder, '--no-fund', '--no-audit', '--no-update-notifier');
    await mustRun('npm install', npm('install', '--ignore-scripts', '--include=optional'));
    // An install script may start the CLI, so it is isolated as a test is.
    if ((await runIsolated(npm('rebuild', packageName), { npm_config_offline: 'true' })) !== 0) {
      throw new SetupError(`The install script of ${packageName}@${version} failed. The reason is above.`);
    }
    writeFileSync(finished, '');
  }
  return join(folder, 'node_modules', '.bin', name);
}
