import { join } from 'node:path';
import { checkSandbox, ensureElectron, hasDisplay } from './setup/electron.mjs';
import { ensurePackages } from './setup/packages.mjs';
import { IS_ROOT, ROOT, run, SetupError, say, script, tool, withoutNpm } from './setup/run.mjs';
import { appNeeds, ensureSystemPackages } from './setup/system.mjs';

await script(async () => {
  if (!hasDisplay()) throw new SetupError('There is no display to open the window on. "npm start" runs without one.');
  await ensurePackages();
  const electron = await ensureElectron();
  await ensureSystemPackages(appNeeds(electron));
  checkSandbox(electron);
  // A restart interrupts every agent, so the Belay that you work with keeps its own data folder.
  const env = { BELAY_HOME: join(ROOT, '.scratch', 'dev'), ...withoutNpm(process.env), ELECTRON_EXEC_PATH: electron };
  say(`The data folder is ${env.BELAY_HOME}`);
  return run(
    [...tool('electron-vite'), 'dev', '--watch', ...(IS_ROOT ? ['--noSandbox'] : []), ...process.argv.slice(2)],
    { env },
  );
});
