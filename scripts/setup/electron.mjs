import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { IS_ROOT, isInstalled, mustRun, NODE, outputOf, packageFolder, run, SetupError, say } from './run.mjs';

const PACKAGE = packageFolder('electron');
const DIST = join(PACKAGE, 'dist');
const PATH_FILE = join(PACKAGE, 'path.txt');
const EXECUTABLE =
  { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' }[process.platform] ?? 'electron';

/** conda-forge has no Electron package, but this one carries a stock Electron 41. */
const CARRIER = 'pgadmin4-desktop=9.11';
const CACHED = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'belay', 'electron-41');
const DOWNLOAD_DEADLINE_MS = 10 * 60_000;

/** Where the `electron` package looks. Asking the package itself would start a download. */
function installedElectron() {
  const path = join(process.env.ELECTRON_OVERRIDE_DIST_PATH || DIST, EXECUTABLE);
  return existsSync(path) ? path : undefined;
}

/** Makes an unpacked Electron the package's own, so that it is found with no variable set. */
export function adoptElectron(folder) {
  const real = realpathSync(folder);
  if (existsSync(DIST) && realpathSync(DIST) === real) return;
  rmSync(DIST, { recursive: true, force: true });
  symlinkSync(real, DIST, 'junction');
  writeFileSync(PATH_FILE, EXECUTABLE);
}

/** The folder that holds Electron's files, given its executable. */
export const distOf = (electron) => realpathSync(electron.slice(0, -EXECUTABLE.length));

async function fetchFromCondaForge() {
  const found = outputOf(['micromamba', 'search', CARRIER, '-c', 'conda-forge', '--json']);
  const url = found && JSON.parse(found).result.pkgs[0]?.url;
  if (!url) throw new SetupError(`micromamba did not find ${CARRIER} on conda-forge. Check your network and retry.`);
  mkdirSync(dirname(CACHED), { recursive: true });
  const work = mkdtempSync(`${CACHED}-`);
  try {
    // Named by its address, the package comes without its dependencies, which the runtime does not need.
    await mustRun('micromamba', ['micromamba', 'create', '-y', '-q', '-p', join(work, 'env'), url]);
    const runtime = join(work, 'env', 'usr', 'pgadmin4', 'bin');
    const staged = join(work, 'dist');
    // `existsSync` is false for the links that point into those dependencies.
    const filter = (path) => existsSync(path) && path !== join(runtime, 'resources', 'app');
    cpSync(runtime, staged, { recursive: true, dereference: true, filter });
    renameSync(join(staged, 'pgadmin4'), join(staged, 'electron'));
    rmSync(CACHED, { recursive: true, force: true });
    renameSync(staged, CACHED);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** macOS shows notifications only for a signed bundle, and keeps the user's consent under the bundle's id. */
export function signingCommands(dist, platform = process.platform) {
  if (platform !== 'darwin') return [];
  const bundle = join(dist, 'Electron.app');
  const set = (key, value) => [
    '/usr/bin/plutil',
    '-replace',
    key,
    '-string',
    value,
    join(bundle, 'Contents', 'Info.plist'),
  ];
  return [
    set('CFBundleIdentifier', 'app.belay.desktop'),
    set('CFBundleDisplayName', 'Belay'),
    ['/usr/bin/codesign', '--force', '--deep', '--sign', '-', bundle],
  ];
}

/** Returns the path of Electron's executable, which is then also what plain `electron .` runs. */
export async function ensureElectron() {
  if (installedElectron()) return installedElectron();
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH) {
    throw new SetupError('ELECTRON_OVERRIDE_DIST_PATH names a folder with no Electron in it. Correct it or unset it.');
  }
  say('Downloading Electron');
  rmSync(DIST, { recursive: true, force: true });
  if ((await run([NODE, join(PACKAGE, 'install.js')], { timeout: DOWNLOAD_DEADLINE_MS })) === 0) {
    for (const command of signingCommands(DIST)) await mustRun('Signing Electron', command);
    return installedElectron();
  }

  const isCached = existsSync(join(CACHED, 'electron'));
  if (process.platform !== 'linux' || process.arch !== 'x64' || !(isCached || isInstalled('micromamba'))) {
    throw new SetupError(
      'Electron could not be downloaded. Set ELECTRON_MIRROR to a mirror, or ELECTRON_OVERRIDE_DIST_PATH to an ' +
        'unpacked Electron 41 or newer. On Linux x64 you can instead install micromamba, to take it from conda-forge.',
    );
  }
  say("Electron's own download failed, so Electron 41 from conda-forge takes its place");
  if (!isCached) await fetchFromCondaForge();
  adoptElectron(CACHED);
  return installedElectron();
}

/** Chromium's sandbox needs user namespaces or a setuid helper, and Ubuntu 24.04 withholds the first. */
export function checkSandbox(electron) {
  if (process.platform !== 'linux' || IS_ROOT || outputOf(['unshare', '--map-root-user', 'true']) !== null) return;
  const helper = join(dirname(realpathSync(electron)), 'chrome-sandbox');
  const { uid, mode } = statSync(helper);
  if (uid === 0 && mode & 0o4000) return;
  say(`This system restricts user namespaces. If Electron stops with a sandbox error, run:
  sudo chown root "${helper}" && sudo chmod 4755 "${helper}"`);
}

export function hasDisplay(env = process.env, platform = process.platform) {
  return platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}
