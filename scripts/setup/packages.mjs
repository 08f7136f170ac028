import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { MODULES, mustRun, NODE, outputOf, ROOT, readJson, SetupError, say, tool, withoutNpm } from './run.mjs';

/** Compares the lock file with npm's own record of what it installed. Optional packages may be for other systems. */
export function matchesLock(folder) {
  const record = join(folder, 'node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(join(folder, 'package-lock.json')).packages).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

export function npmCommand(...args) {
  const { npm_node_execpath: node, npm_execpath: npm } = process.env;
  if (!node || !npm) throw new SetupError('Run this through npm, as in "npm start" or "npm test".');
  return [node, npm, ...args];
}

async function npmCi(folder, pathPrefix = []) {
  const command = npmCommand('ci', '--include=dev', '--include=optional');
  say(`Installing packages in ${relative(ROOT, join(folder, 'node_modules'))}`);
  const pathName = Object.keys(process.env).find((name) => name.toUpperCase() === 'PATH');
  const env = { ...process.env, [pathName]: [...pathPrefix, withoutNpm(process.env)[pathName]].join(delimiter) };
  await mustRun('npm ci', command, { cwd: folder, env });
}

export async function ensurePackages() {
  if (!matchesLock(ROOT) || !existsSync(NODE)) {
    // npm runs this script on the Node that it is about to replace. Windows can move a running program, but not delete it.
    if (process.platform === 'win32' && process.execPath.startsWith(MODULES)) {
      mkdirSync(join(ROOT, '.scratch'), { recursive: true });
      renameSync(process.execPath, join(ROOT, '.scratch', 'replaced-node.exe'));
    }
    await npmCi(ROOT);
  }
  if (!outputOf([NODE, '--version'])?.startsWith('v24.')) {
    throw new SetupError(
      `Belay needs Node 24, which the "node" package did not install. Run: npm ci --ignore-scripts=false`,
    );
  }
}

export async function ensureTestClis() {
  const folder = join(ROOT, 'test', 'clis');
  if (!matchesLock(folder)) await npmCi(folder, [dirname(NODE)]);
}

export const buildCommand = () => [...tool('electron-vite'), 'build', '--logLevel', 'warn'];

export async function build() {
  say('Building');
  await mustRun('The build', buildCommand());
}
