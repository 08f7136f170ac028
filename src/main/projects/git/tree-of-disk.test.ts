import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { makeRepository } from '../../../../test/worktrees/repository.ts';
import { localMachine } from '../../machines/local-machine.ts';
import { Supervisor } from '../../machines/process/supervisor.ts';
import { openFiles } from './checkout.ts';
import { GitMemory } from './memory.ts';
import { GitSession } from './session.ts';
import { takeSnapshot } from './snapshot.ts';

/** A repository on a disk whose clock stands still, so that no stamp tells of an edit. */
async function setUp() {
  const world = useWorld();
  const { env, dataFolder, project } = world;
  const repository = makeRepository(world);
  const supervisor = new Supervisor(dataFolder);
  world.onDispose(() => supervisor.close());
  const real = localMachine({ env, supervisor, dataFolder, scratchFolder: join(dataFolder, 'scratch') });
  const entriesAt = async (paths) =>
    (await real.files.entriesAt(paths)).map((entry) => entry && { ...entry, stamp: 'same', changedAt: Date.now() });
  const session = new GitSession({ ...real, files: { ...real.files, entriesAt } }, new GitMemory());
  const checkout = { root: project, gitDir: join(project, '.git') };
  const files = await openFiles(session, checkout, { objects: { folder: world.folder('vault') } });
  const run = vi.spyOn(session, 'run');
  async function look(name) {
    run.mockClear();
    const { tree } = await takeSnapshot(files);
    const wrote = run.mock.calls.some(([args]) => args.includes('write-tree'));
    const isExecutable = (await files.git.text(['ls-tree', tree, name])).startsWith('100755');
    return { wrote, isExecutable, text: await files.git.text(['cat-file', 'blob', `${tree}:${name}`]) };
  }
  return { ...repository, look };
}

test('a tree is used again just as long as the new files hold the same', async () => {
  const { write, look } = await setUp();
  let last: string | undefined;
  const executable = process.platform === 'win32' ? fc.constant(false) : fc.boolean();
  const edit = fc.asyncProperty(fc.constantFrom('one', 'two', ''), executable, async (text, isExecutable) => {
    chmodSync(write('new.txt', text), isExecutable ? 0o755 : 0o644);
    const version = `${text} ${isExecutable}`;
    expect(await look('new.txt')).toEqual({ text, isExecutable, wrote: version !== last });
    last = version;
  });
  await fc.assert(edit, { seed: 1, numRuns: 40 });
});

test('a new file that is too large to compare is read again', async () => {
  const { write, look } = await setUp();
  for (const end of ['a', 'b']) {
    write('large.txt', 'x'.repeat(300_000) + end);
    expect((await look('large.txt')).text.at(-1)).toBe(end);
  }
});
