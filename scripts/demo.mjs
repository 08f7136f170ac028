import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { checkSandbox, ensureElectron, hasDisplay } from './setup/electron.mjs';
import { runIsolated } from './setup/isolate.mjs';
import { build, ensurePackages, ensureTestClis } from './setup/packages.mjs';
import { relay } from './setup/relay.mjs';
import { NODE, ROOT, SetupError, script } from './setup/run.mjs';
import { demoNeeds, ensureSystemPackages } from './setup/system.mjs';

/** All that the demo gets of your environment, spelled so that it holds under another home. */
function displayVariables({ DISPLAY, XAUTHORITY = join(homedir(), '.Xauthority'), WAYLAND_DISPLAY, XDG_RUNTIME_DIR }) {
  if (DISPLAY) return { DISPLAY, ...(existsSync(XAUTHORITY) && { XAUTHORITY }) };
  return (
    WAYLAND_DISPLAY && { WAYLAND_DISPLAY: resolve(XDG_RUNTIME_DIR ?? '', WAYLAND_DISPLAY), XDG_SESSION_TYPE: 'wayland' }
  );
}

/** The demo has a network of its own, so a browser reaches it by way of a socket file. */
async function runForPhone(demo) {
  const folder = mkdtempSync(join(tmpdir(), 'belay-demo-'));
  const socket = join(folder, 'phone.sock');
  const front = await relay({ host: '127.0.0.1', port: 0 }, { path: socket });
  try {
    return await runIsolated([...demo, `http://localhost:${front.port}`, socket]);
  } finally {
    front.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

await script(async () => {
  if (process.platform === 'win32') throw new SetupError('The demo needs a POSIX system. On Windows, run it in WSL.');
  const forPhone = process.argv.includes('--phone');
  if (!forPhone && !hasDisplay()) throw new SetupError('There is no display to open the window on.');
  await ensurePackages();
  await ensureTestClis();
  const electron = await ensureElectron();
  await ensureSystemPackages(demoNeeds(electron));
  if (!forPhone) checkSandbox(electron);
  await build();
  if (forPhone) return runForPhone([NODE, join(ROOT, 'demo', 'index.ts'), '--phone']);
  const demo = [NODE, join(ROOT, 'demo', 'index.ts'), electron, ...process.argv.slice(2)];
  return runIsolated(demo, displayVariables(process.env));
});
