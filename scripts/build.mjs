import { ensureElectron } from './setup/electron.mjs';
import { build, ensurePackages } from './setup/packages.mjs';
import { IS_ROOT, say, script } from './setup/run.mjs';
import { appNeeds, ensureSystemPackages } from './setup/system.mjs';

await script(async () => {
  await ensurePackages();
  await build();
  await ensureSystemPackages(appNeeds(await ensureElectron())).catch((error) => {
    if (IS_ROOT) throw error;
    say(`The build is done and the "belay" command works, but the window cannot open yet. ${error.message}`);
  });
});
