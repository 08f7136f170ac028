// Everything in scripts/ must run on Node 20 before any package is installed.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join, sep } from 'node:path';

export const ROOT = join(import.meta.dirname, '..', '..');
export const IS_CHECKOUT = existsSync(join(ROOT, 'src'));
export const MODULES = join(ROOT, 'node_modules');

/** Where a package is, or will be. npm may have put an installed Belay's packages in a folder above it. */
export function packageFolder(name) {
  const above = IS_CHECKOUT ? [] : createRequire(import.meta.url).resolve.paths(name);
  return join(above.find((folder) => existsSync(join(folder, name))) ?? MODULES, name);
}

/** Node 24, from the `node` package. */
export const NODE = join(packageFolder('node'), 'bin', process.platform === 'win32' ? 'node.exe' : 'node');
export const IS_ROOT = process.getuid?.() === 0;

/** A failure whose message says it all, so that no stack is printed. */
export class SetupError extends Error {}

export const say = (text) => console.error(`belay: ${text}`);
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** The environment without what `npm run` adds to it: an agent must get the user's `node`, not ours. */
export function withoutNpm(env, root = ROOT) {
  const isNpms = (folder) =>
    folder.endsWith('node-gyp-bin') ||
    (folder.endsWith(join('node_modules', '.bin')) && join(root, sep).startsWith(join(folder, '..', '..', sep)));
  const userPath = (path) =>
    path
      .split(delimiter)
      .filter((folder) => !isNpms(folder))
      .join(delimiter);
  return Object.fromEntries(
    Object.entries(env)
      // An editor built on Electron may pass on ELECTRON_RUN_AS_NODE, which would start the app as plain Node.
      .filter(([name]) => !/^(npm_|(INIT_CWD|COLOR|NODE|ELECTRON_RUN_AS_NODE)$)/.test(name))
      .map(([name, value]) => [name, name.toUpperCase() === 'PATH' ? userPath(value) : value]),
  );
}

/** The command line of a package's program, on Node 24 whatever is on PATH. */
export function tool(packageName, name = packageName) {
  const { bin } = readJson(join(MODULES, packageName, 'package.json'));
  return [NODE, join(MODULES, packageName, typeof bin === 'string' ? bin : bin[name])];
}

export const SYSTEM_PATH = ['/usr/sbin', '/usr/bin', '/sbin', '/bin'];

export function isInstalled(command) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...SYSTEM_PATH];
  return folders.some((folder) => existsSync(join(folder, command)));
}

/** Runs a short command quietly. Returns its output, or `null` if it failed. */
export function outputOf([command, ...args], env = process.env) {
  const { status, stdout } = spawnSync(command, args, { env, encoding: 'utf8', maxBuffer: 1 << 26 });
  return status === 0 ? stdout : null;
}

/** Runs a command on our terminal and returns its exit code. A signal ends it first, and then this script. */
export function run([command, ...args], options = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd: ROOT, stdio: 'inherit', ...options });
    const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
    let received;
    const forward = (signal) => {
      received = signal;
      // A terminal sends Ctrl+C to the child itself.
      if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal);
    };
    for (const signal of signals) process.on(signal, forward);
    child.once('error', (error) => reject(new SetupError(`Could not run ${command}: ${error.message}`)));
    child.once('close', (code) => {
      for (const signal of signals) process.off(signal, forward);
      if (received) reject(new SetupError(`Stopped by ${received}.`));
      else resolve(code ?? 1);
    });
  });
}

export async function mustRun(what, command, options) {
  if ((await run(command, options)) !== 0) throw new SetupError(`${what} failed. The reason is above.`);
}

/** Runs a script's body, which may return an exit code. */
export async function script(body) {
  try {
    process.exitCode = (await body()) ?? 0;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exitCode = 1;
  }
}
