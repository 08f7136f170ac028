import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { checkSandbox, ensureElectron, hasDisplay } from './setup/electron.mjs';
import { runIsolated } from './setup/isolate.mjs';
import { build, ensurePackages, ensureTestClis } from './setup/packages.mjs';
import { NODE, ROOT, SetupError, script } from './setup/run.mjs';
import { demoNeeds, ensureSystemPackages } from './setup/system.mjs';

/** All that the demo gets of your environment, spelled so that it holds under another home. */
function displayVariables({ DISPLAY, XAUTHORITY = join(homedir(), '.Xauthority'), WAYLAND_DISPLAY, XDG_RUNTIME_DIR }) {
  if (DISPLAY) return { DISPLAY, ...(existsSync(XAUTHORITY) && { XAUTHORITY }) };
  return (
    WAYLAND_DISPLAY && { WAYLAND_DISPLAY: resolve(XDG_RUNTIME_DIR ?? '', WAYLAND_DISPLAY), XDG_SESSION_TYPE: 'wayland' }
  );
}

await script(async () => {
  if (process.platform === 'win32') throw new SetupError('The demo needs a POSIX system. On Windows, run it in WSL.');
  if (!hasDisplay()) throw new SetupError('There is no display to open the window on.');
  await ensurePackages();
  await ensureTestClis();
  const electron = await ensureElectron();
  await ensureSystemPackages(demoNeeds(electron));
  checkSandbox(electron);
  await build();
  const demo = [NODE, join(ROOT, 'demo', 'index.ts'), electron, ...process.argv.slice(2)];
  return runIsolated(demo, displayVariables(process.env));
});
