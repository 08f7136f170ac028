import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runIsolated } from './isolate.mjs';
import { npmCommand } from './packages.mjs';
import { mustRun, outputOf, ROOT, readJson, SetupError, say } from './run.mjs';

/** By the name of its program: each CLI's package, its oldest supported version, and the test files for it. */
const LANE = readJson(join(ROOT, 'test', 'clis', 'lane.json'));

/** A field of a package in the registry. One that cannot be asked is an error, and never taken for an absence. */
function viewInRegistry(spec, field) {
  const text = outputOf(npmCommand('view', spec, field, '--json'));
  if (text === null) throw new SetupError(`The registry did not tell the ${field} of ${spec}.`);
  return text.trim() ? JSON.parse(text) : undefined;
}

/** Most CLIs keep their program in an optional package for each system, which npm leaves out in silence. */
function missingProgram(packageName, version, view, system) {
  const optional = view(`${packageName}@${version}`, 'optionalDependencies') ?? {};
  return Object.entries(optional)
    .filter(([name, spec]) => name.endsWith(`-${system}`) && spec.includes(version))
    .map(([name, spec]) => /^npm:(.+)@(.+)$/.exec(spec)?.slice(1) ?? [name, spec])
    .find(([name, wanted]) => ![view(name, 'versions')].flat().includes(wanted))
    ?.join('@');
}

/**
 * The highest release that is no preview and has a program for this system, after each higher one with what it
 * `lacks`. A mirror's `latest` tag may lag behind, and so may its copy of a program.
 */
export function newestOf(packageName, view = viewInRegistry, system = `${process.platform}-${process.arch}`) {
  const versions = [view(packageName, 'versions')]
    .flat()
    .filter((each) => /^[\d.]+$/.test(each))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const incomplete = [];
  for (const version of versions) {
    const lacks = missingProgram(packageName, version, view, system);
    if (!lacks) return [...incomplete, { version }];
    incomplete.push({ version, lacks });
  }
  throw new SetupError(`The registry has no release of ${packageName} for ${system}.`);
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
    return (which ? [which] : ['oldest', 'newest'])
      .flatMap((each) => (each === 'newest' ? newest(cli.package) : { version: each === 'oldest' ? cli.oldest : each }))
      .map((found) => ({ name, package: cli.package, tests: cli.tests, ...found }));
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
