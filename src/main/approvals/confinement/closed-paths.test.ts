import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { localMachine } from '../../machines/local-machine.ts';
import { Supervisor } from '../../machines/process/supervisor.ts';
import { closedPaths } from './closed-paths.ts';
import { findGitFolders } from './git-folders.ts';

test('a path is closed as soon as Git tracks it, also after Git has failed', async () => {
  const { env, dataFolder, project, write, onDispose } = useWorld();
  const supervisor = new Supervisor(dataFolder);
  onDispose(() => supervisor.close());
  const machine = localMachine({ env, supervisor, dataFolder, scratchFolder: join(dataFolder, 'scratch') });
  const git = (...args: string[]) => execFileSync('git', args, { cwd: project, env });
  const closed = async () => closedPaths(machine, [project], await findGitFolders(machine.files, project), env);
  git('init', '-q');
  for (const name of ['a', 'b']) {
    const path = write(join(project, name, '.envrc'), 'true');
    expect(await closed()).not.toContain(path);
    git('add', path);
    expect(await closed()).toContain(path);
  }

  const path = write(join(project, 'c', '.envrc'), 'true');
  git('add', path);
  write(join(project, '.git', 'config'), '[broken');
  await closed();
  write(join(project, '.git', 'config'), '');
  expect(await closed()).toContain(path);
});
