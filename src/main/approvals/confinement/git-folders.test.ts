import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import { localFiles } from '../../machines/local-machine.ts';
import { findGitFolders } from './git-folders.ts';

test('a .git folder that is no repository is not opened to a run, and neither is one above it', async () => {
  const world = makeWorld();
  onTestFinished(world.dispose);
  const [cwd, common] = [world.folder('home', 'project', 'app'), join(world.home, '.git')];
  world.write(join(common, 'HEAD'), 'ref: refs/heads/main\n');
  expect(await findGitFolders(localFiles, cwd)).toEqual({ top: world.home, common, own: common });
  world.folder('home', 'project', '.git');
  expect(await findGitFolders(localFiles, cwd)).toBeNull();
});
