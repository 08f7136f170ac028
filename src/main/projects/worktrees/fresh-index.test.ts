import { existsSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { makeRepository } from '../../../../test/worktrees/repository.ts';
import { localMachine } from '../../machines/local-machine.ts';
import { Supervisor } from '../../machines/process/supervisor.ts';
import { openFiles } from '../git/checkout.ts';
import { GitMemory } from '../git/memory.ts';
import { GitSession } from '../git/session.ts';
import { settleIndex } from './fresh-index.ts';

const CHECKED_OUT = 1_700_000_000;

/** A checkout whose files and index have one second, in which `a.txt` was also edited. Only its content shows that. */
async function setUp(...setting: string[]) {
  const world = useWorld();
  const { env, dataFolder, project } = world;
  const { git, write } = makeRepository(world, { 'a.txt': 'a', 'b.txt': 'b' });
  const gitDir = join(project, '.git');
  const index = join(gitDir, 'index');
  const backdate = (path: string) => utimesSync(path, CHECKED_OUT, CHECKED_OUT);
  git('config', 'core.trustctime', 'false');
  if (setting.length > 0) git('config', ...setting);
  for (const name of ['a.txt', 'b.txt']) backdate(join(project, name));
  git('add', '.');
  backdate(write('a.txt', 'c'));
  backdate(index);

  const supervisor = new Supervisor(dataFolder);
  world.onDispose(() => supervisor.close());
  const machine = localMachine({ env, supervisor, dataFolder, scratchFolder: join(dataFolder, 'scratch') });
  const session = new GitSession(machine, new GitMemory());
  const files = await openFiles(session, { root: project, gitDir });
  const isSettled = () => statSync(index).mtimeMs > (CHECKED_OUT + 1) * 1000;
  return { git, write, gitDir, index, session, isSettled, settle: () => settleIndex(files) };
}

test('the index is written once, and an edit within its second still shows', async () => {
  const { git, index, settle, isSettled } = await setUp();
  await settle();
  expect([isSettled(), git('--no-optional-locks', 'status', '--short')]).toEqual([true, ' M a.txt']);
  utimesSync(index, CHECKED_OUT, CHECKED_OUT);
  await settle();
  expect(isSettled()).toBe(false);
});

test('it waits until the second of the index is over', async () => {
  const { index, settle, session, isSettled } = await setUp();
  const run = vi.spyOn(session, 'run');
  utimesSync(index, new Date(), new Date(Date.now() + 60_000));
  await settle();
  expect(run).not.toHaveBeenCalled();
  utimesSync(index, CHECKED_OUT, CHECKED_OUT);
  await settle();
  expect(isSettled()).toBe(true);
});

test('a split index stays whole', async () => {
  const { git, gitDir, settle } = await setUp('core.splitIndex', 'true');
  expect(readdirSync(gitDir).join()).toContain('sharedindex');
  await settle();
  expect(git('status', '--short')).toBe(' M a.txt');
});

test("what another Git stages meanwhile is kept, and another's lock is left alone", async () => {
  const staging = await setUp();
  const run = staging.session.run.bind(staging.session);
  vi.spyOn(staging.session, 'run').mockImplementation((...call) => {
    staging.git('add', staging.write('new.txt', 'n'));
    return run(...call);
  });
  await staging.settle();
  expect(existsSync(`${staging.index}.lock`)).toBe(false);
  expect(staging.git('status', '--short')).toBe(' M a.txt\nA  new.txt');

  const locked = await setUp();
  const lock = locked.write('.git/index.lock', 'theirs');
  await locked.settle();
  expect([locked.isSettled(), statSync(lock).size]).toEqual([false, 6]);
});
