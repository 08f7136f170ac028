import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ensureElectron } from './electron.mjs';
import { ensurePackages, ensureTestClis } from './packages.mjs';
import { IS_ROOT, NODE, outputOf, run, SetupError, SYSTEM_PATH, say } from './run.mjs';
import { ensureSystemPackages, testNeeds } from './system.mjs';

const PATH = [dirname(NODE), ...SYSTEM_PATH].join(delimiter);
const PASSED_ON = ['CI', 'BELAY_TEST_SEED', 'BELAY_LIVE_PAPERCLIP', 'ELECTRON_OVERRIDE_DIST_PATH'];

const LOOPBACK_ONLY = [
  ...['unshare', '--net', ...(IS_ROOT ? [] : ['--map-root-user'])],
  ...['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'],
];

/** All that tests, benchmarks and the soak need, but the build. */
export async function ensureTestSetup() {
  if (process.platform === 'win32') throw new SetupError('The tests need a POSIX system. On Windows, run them in WSL.');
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
  const home = mkdtempSync(join(existsSync('/var/tmp') ? '/var/tmp' : tmpdir(), 'belay-'));
  mkdirSync(join(home, 'tmp'));
  const env = {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    PATH,
    LANG: 'C.UTF-8',
    TERM: process.stdout.isTTY ? 'xterm-256color' : 'dumb',
    ...extraEnv,
  };
  try {
    return await run(canCutNetwork ? [...LOOPBACK_ONLY, ...command] : command, { env });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
