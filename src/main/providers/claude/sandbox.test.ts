import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ACCESS_LEVELS } from '../../../shared/access.ts';
import { refuseAccess } from './sandbox.ts';
import { openedPaths } from './sandbox-settings.ts';

test('finds every folder that settings open, in each way of writing a path', () => {
  const settings = {
    permissions: {
      additionalDirectories: ['../sibling'],
      allow: ['Bash', 'Edit', 'Edit(//etc/**)', 'Edit(/notes/*.md)', 'Edit(~/docs/**)', 'Edit(src/**)', 'Read(//**)'],
    },
    sandbox: { filesystem: { allowWrite: ['/var/cache', 'out'], allow: [{ path: ['~'] }] } },
  };
  const opened = ['/sibling', '/var/cache', '/base/out', '/home', '/etc', '/base/notes', '/home/docs', '/cwd/src'];
  expect(openedPaths(settings, '/base', '/cwd', '/home')).toEqual(opened.map((path) => resolve(path)));
});

test('only native Windows has no sandbox to work unasked in', () => {
  const refused = (platform: NodeJS.Platform) => ACCESS_LEVELS.filter((access) => refuseAccess(access, platform));
  expect(refused('win32')).toEqual([{ sandbox: 'workspace-write', approvals: 'auto' }]);
  expect([...refused('darwin'), ...refused('linux')]).toEqual([]);
});
