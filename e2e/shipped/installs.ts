import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { World } from '../../test/support/world.ts';

export interface Install {
  name: string;
  /** Its `belay`. */
  command: string;
  /** From npm: the package's folder, and the system's Node. */
  root?: string;
  node?: string;
  lacksRuntimes?: boolean;
  /** Packaged: its resources folder. */
  resources?: string;
}

export const INSTALLS: Install[] = JSON.parse(process.env.BELAY_INSTALLS ?? '[]');

/** Leaves the world with the install's `belay`, and no Node but the one that the install is meant to have. */
export function moveIn(world: World, { command, node }: Install) {
  const system = world.folder('system');
  const programs = new Map(['/bin', '/usr/bin'].flatMap((folder) => readdirSync(folder).map((name) => [name, folder])));
  for (const [name, folder] of programs) {
    if (!/^node(js)?$/.test(name)) symlinkSync(join(folder, name), join(system, name));
  }
  rmSync(join(world.bin, 'node'));
  if (node) symlinkSync(node, join(world.bin, 'node'));
  symlinkSync(command, join(world.bin, 'belay'));
  world.env.PATH = [world.bin, system].join(delimiter);
  // The host also asks a login shell for its PATH.
  world.write(join(world.home, '.bash_profile'), `export PATH='${world.env.PATH}'\n`);
}
