import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { dial } from '../../src/client/address.ts';
import { callsOver, connectToHost } from '../../src/client/connection.ts';
import { REPO, type World } from './world.ts';

const keyFile = (world: World) => join(world.root, 'window-key');

/** Variables for a windowless host, with which the window that it starts is a script that hands its key to the test. */
export function windowStandIn(world: World) {
  const pointer = join(REPO, 'node_modules', 'electron', 'path.txt');
  const name = existsSync(pointer) ? readFileSync(pointer, 'utf8').trim() : 'electron';
  const folder = world.folder('stand-in');
  world.write(join(folder, name), `#!/bin/sh\necho "$BELAY_WINDOW_KEY" > '${keyFile(world)}'\n`, 0o755);
  return { ELECTRON_OVERRIDE_DIST_PATH: folder };
}

/** Has a host with the stand-in start its window. `opened` settles once the key has been used. */
export async function askForWindowKey(world: World) {
  rmSync(keyFile(world), { force: true });
  const socket = await dial(world.dataFolder, { kind: 'terminal', env: { DISPLAY: 'stand-in' } });
  if (!socket) throw new Error('No host is listening');
  const { call, close } = callsOver(socket);
  const opened = call('host.reveal', { inTray: true }).finally(close);
  const written = () => (existsSync(keyFile(world)) ? readFileSync(keyFile(world), 'utf8').trim() : '');
  while (!written()) await Promise.race([opened, pause(5)]);
  return { key: written(), opened };
}

/** Makes this process the window of a host that has the stand-in. */
export async function attachWindow(world: World) {
  const { key, opened } = await askForWindowKey(world);
  const connection = await connectToHost(world.dataFolder, 'window', key);
  await opened;
  return { ...connection, key };
}
