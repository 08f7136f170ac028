// Builds the unpacked app, and tries a copy of it with no Node on PATH.
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { packageApp } from './setup/app-package.mjs';
import { checkInstalls } from './setup/installs.mjs';
import { ensureTestSetup } from './setup/isolate.mjs';
import { ROOT, script } from './setup/run.mjs';

const ARCH = process.arch === 'x64' ? '' : `-${process.arch}`;
const LAYOUT =
  process.platform === 'darwin'
    ? { built: `mac${ARCH}`, resources: 'Belay.app/Contents/Resources' }
    : { built: `linux${ARCH}-unpacked`, resources: 'resources' };

await script(async () => {
  await ensureTestSetup();
  await packageApp(['dir']);
  return checkInstalls((folder) => {
    const place = join(folder, 'My Apps');
    cpSync(join(ROOT, 'dist', LAYOUT.built), place, { recursive: true, verbatimSymlinks: true });
    const [resources, command] = [join(place, LAYOUT.resources), join(folder, 'belay')];
    symlinkSync(join('My Apps', LAYOUT.resources, 'bin', 'belay'), command);
    return [{ name: 'the packaged app', command, resources }];
  });
});
