import { statSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { SettingsFile } from './settings-file.ts';

test('a file that was just emptied keeps its values, and one that stays empty has the defaults', () => {
  const world = useWorld();
  const path = world.writeSettings({ trustedFolders: ['/srv/a'] });
  const file = new SettingsFile(world.dataFolder, () => {});
  world.onDispose(() => file.close());
  expect(file.values.trustedFolders).toEqual(['/srv/a']);

  const emptiedAt = statSync(world.write(path, '')).ctimeMs;
  const clock = vi.spyOn(Date, 'now').mockReturnValue(emptiedAt);
  expect(file.values.trustedFolders).toEqual(['/srv/a']);
  clock.mockReturnValue(emptiedAt + 2000);
  expect(file.values.trustedFolders).toEqual([]);
});
