import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ensureElectron } from './electron.mjs';
import { ensurePackages, ensureTestClis } from './packages.mjs';
import { IS_ROOT, NODE, outputOf, ROOT, run, SetupError, SYSTEM_PATH, say } from './run.mjs';
import { ensureSystemPackages, testNeeds } from './system.mjs';

const IS_WINDOWS = process.platform === 'win32';
const PATH = [dirname(NODE), ...SYSTEM_PATH].join(delimiter);
const PASSED_ON = ['CI', 'BELAY_TEST_SEED', 'BELAY_LIVE_PAPERCLIP', 'ELECTRON_OVERRIDE_DIST_PATH'];

const LOOPBACK_ONLY = [
  ...['unshare', '--net', ...(IS_ROOT ? [] : ['--map-root-user'])],
  ...['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'],
];

/** All that tests, benchmarks and the soak need, but the build. */
export async function ensureTestSetup() {
  if (IS_WINDOWS) throw new SetupError('These need a POSIX system, such as WSL. Here, run: npm test -- host');
  await ensurePackages();
  await ensureTestClis();
  await ensureSystemPackages(testNeeds(await ensureElectron()));
}

export function withVirtualDisplay(command) {
  return process.platform === 'linux' ? ['xvfb-run', '-a', '-s', '-screen 0 1920x1200x24', ...command] : command;
}

/** Runs a command where a real agent CLI can find no account and, if the system allows it, reach no vendor. */
export async function runIsolated(command, extraEnv = {}) {
  const canCutNetwork = outputOf([...LOOPBACK_ONLY, 'true'], { PATH }) !== null;
  if (!canCutNetwork) say('This system gives no private network, so only the home and the environment are isolated');
  // Short, because a socket's path may have only about 100 bytes.
  const scratch = existsSync('/var/tmp') ? '/var/tmp' : tmpdir();
  // On Windows it is on the checkout's drive, since the tests' launchers reach the CLIs by relative paths.
  const home = mkdtempSync(join(IS_WINDOWS ? dirname(ROOT) : scratch, 'belay-'));
  mkdirSync(join(home, 'tmp'));
  const env = {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    PATH,
    LANG: 'C.UTF-8',
    TERM: process.stdout.isTTY ? 'xterm-256color' : 'dumb',
    ...(IS_WINDOWS && windowsVariables(home)),
    ...extraEnv,
  };
  try {
    return await run(canCutNetwork ? [...LOOPBACK_ONLY, ...command] : command, { env });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

function windowsVariables(home) {
  const { SYSTEMROOT, PROGRAMFILES, COMSPEC, PATHEXT } = process.env;
  const profile = {
    USERPROFILE: home,
    APPDATA: home,
    LOCALAPPDATA: home,
    TEMP: join(home, 'tmp'),
    TMP: join(home, 'tmp'),
  };
  return {
    SYSTEMROOT,
    PROGRAMFILES,
    COMSPEC,
    PATHEXT,
    ...profile,
    PATH: [dirname(NODE), join(SYSTEMROOT, 'System32')].join(delimiter),
  };
}
