import { _electron } from '@playwright/test';
import { DISPLAY, ELECTRON } from '../e2e/support/app.ts';
import { REPO, type World } from '../test/support/world.ts';

/** Starts the built app, or another Electron entry, until the world is disposed of. */
export async function openWindow(world: World, entry = REPO) {
  const app = await _electron.launch({ executablePath: ELECTRON, args: [entry], env: { ...world.env, ...DISPLAY } });
  const child = app.process();
  world.onDispose(() => new Promise((resolve) => child.once('exit', resolve).kill()));
  return { page: await app.firstWindow(), pid: child.pid as number };
}
