import { join } from 'node:path';
import { checkSandbox, ensureElectron, hasDisplay } from './setup/electron.mjs';
import { build, ensurePackages } from './setup/packages.mjs';
import { IS_ROOT, NODE, ROOT, run, say, script, withoutNpm } from './setup/run.mjs';
import { appNeeds, ensureSystemPackages } from './setup/system.mjs';

await script(async () => {
  const env = withoutNpm(process.env);
  await ensurePackages();
  await build();
  if (!hasDisplay()) {
    say('There is no display, so Belay runs without a window ("belay serve"). Ctrl+C stops it.');
    return run([NODE, join(ROOT, 'out', 'main', 'belay.cjs'), 'serve'], { env });
  }
  const electron = await ensureElectron();
  await ensureSystemPackages(appNeeds(electron));
  checkSandbox(electron);
  // Chromium refuses to start its sandbox as root.
  return run([electron, ROOT, ...(IS_ROOT ? ['--no-sandbox'] : []), ...process.argv.slice(2)], { env });
});
