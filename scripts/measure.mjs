// Runs the benchmark or the soak that is named, isolated as the tests are.
import { ensureTestSetup, runIsolated, withVirtualDisplay } from './setup/isolate.mjs';
import { build } from './setup/packages.mjs';
import { NODE, script } from './setup/run.mjs';

await script(async () => {
  await ensureTestSetup();
  await build();
  return runIsolated(withVirtualDisplay([NODE, ...process.argv.slice(2)]));
});
