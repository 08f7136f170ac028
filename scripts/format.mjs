import { ensurePackages } from './setup/packages.mjs';
import { run, script, tool } from './setup/run.mjs';

await script(async () => {
  await ensurePackages();
  return run([...tool('@biomejs/biome', 'biome'), 'check', '--write', ...process.argv.slice(2)]);
});
