import { join } from 'node:path';
import { distOf, ensureElectron } from './electron.mjs';
import { build, ensurePackages } from './packages.mjs';
import { mustRun, NODE, ROOT, say } from './run.mjs';

/** Packages for this system and processor, into `dist`. With no targets, those of the configuration. */
export async function packageApp(targets) {
  await ensurePackages();
  const electron = await ensureElectron();
  await build();
  say('Packaging');
  await mustRun('Packaging', [NODE, join(ROOT, 'packaging', 'pack.mjs'), distOf(electron), ...targets]);
}
