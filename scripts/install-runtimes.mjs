// Fetches what npm's packages only point to: Node 24 for the host and Electron for the window. npm runs it after
// installing Belay, and Belay names it when either is missing.
import { existsSync } from 'node:fs';
import { adoptElectron, checkSandbox, distOf, ensureElectron } from './setup/electron.mjs';
import { IS_CHECKOUT, mustRun, NODE, packageFolder, say, script } from './setup/run.mjs';

async function install() {
  if (!existsSync(NODE)) {
    const cwd = packageFolder('node');
    await mustRun('Installing Node 24', [process.execPath, 'installArchSpecificPackage.js'], { cwd });
  }
  const electron = await ensureElectron();
  // An IDE that starts Belay will not pass on ELECTRON_OVERRIDE_DIST_PATH.
  adoptElectron(distOf(electron));
  checkSandbox(electron);
  say('Node 24 and Electron are installed.');
}

if (process.env.npm_lifecycle_event !== 'postinstall') await script(install);
// A checkout's commands fetch Electron when they need it. An installed Belay is of use without a window.
else if (!IS_CHECKOUT) await install().catch((error) => say(error.message));
