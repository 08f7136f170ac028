// npm run check:windows [-- VITEST'S ARGUMENTS]: Windows' Node and the agents' Windows builds, under Wine.
import { build, ensurePackages } from './setup/packages.mjs';
import { SetupError, script } from './setup/run.mjs';
import { ensureSystemPackages, wineNeeds } from './setup/system.mjs';
import { ensureWindows, runOnWindows } from './setup/wine.mjs';

await script(async () => {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new SetupError('This needs Linux on x64. On Windows itself, run: npm test -- host');
  await ensurePackages();
  await ensureSystemPackages(wineNeeds);
  await ensureWindows();
  await build();
  return runOnWindows(['node_modules/vitest/vitest.mjs', 'run', '--reporter=verbose', ...process.argv.slice(2)]);
});
