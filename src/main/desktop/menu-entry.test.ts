import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { REPO } from '../../../test/support/world.ts';
import { DESKTOP_NAME, keepMenuEntry } from './menu-entry.ts';

function setUp() {
  const world = useWorld();
  const env = { HOME: world.home, XDG_DATA_DIRS: world.folder('system') };
  const entry = join(world.home, '.local', 'share', 'applications', DESKTOP_NAME);
  return { world, env, entry, keep: (command: string) => keepMenuEntry(world.dataFolder, env, command) };
}

test('the entry has the name that Electron gives the desktop', () => {
  expect(JSON.parse(readFileSync(join(REPO, 'package.json'), 'utf8')).desktopName).toBe(DESKTOP_NAME);
});

test("the entry follows a move, keeps the user's edits, and makes way for a package's", () => {
  const { world, env, entry, keep } = setUp();
  keep('/old/belay');
  appendFileSync(entry, 'NoDisplay=true\n');
  keep('/new $& place/belay');
  expect(readFileSync(entry, 'utf8')).toMatch(/^TryExec=\/new \$& place\/belay\n[\s\S]*NoDisplay=true\n$/m);

  world.write(join(env.XDG_DATA_DIRS, 'applications', DESKTOP_NAME), '');
  keep('/opt/belay');
  expect(existsSync(entry)).toBe(false);
});

test("another data folder makes none, and the user's own entry is left alone", () => {
  const { world, env, entry, keep } = setUp();
  keepMenuEntry(world.folder('trial'), env, '/belay');
  expect(existsSync(entry)).toBe(false);

  const own = '[Desktop Entry]\nExec=belay\nTryExec=belay\n';
  world.write(entry, own);
  world.write(join(env.XDG_DATA_DIRS, 'applications', DESKTOP_NAME), '');
  keep('/belay');
  expect(readFileSync(entry, 'utf8')).toBe(own);
});
