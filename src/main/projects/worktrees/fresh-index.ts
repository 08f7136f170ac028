import { copyFile, lstat, open, readFile, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { CheckoutFiles } from '../git/checkout.ts';
import { emptyIndex } from '../git/trees.ts';

const secondOf = (time: number): number => Math.floor(time / 1000);
/** A file's time can lag the clock by a tick of the system's. */
const TICK_MS = 20;
/** A split index could get its other half in Belay's own Git folder, which does not last. */
const REFRESH = ['update-index', '-q', '--no-split-index', '--unmerged', '--ignore-submodules', '--refresh'];

/**
 * Git reads each file again that was written in the same second as the index, which in a new worktree is most of them,
 * until something writes the index anew. This does so once, on this computer. A failure costs only speed.
 */
export async function settleIndex(files: CheckoutFiles): Promise<void> {
  const { session } = files.git;
  if (!session.remembers) return;
  await session.recall(
    `settled ${files.gitDir}`,
    async () => '',
    () => refresh(files).catch(() => true),
    async (isOver) => isOver,
  );
}

/** `false` if it is too early. It works on a copy, so that the agent's own Git does not find the index locked meanwhile. */
async function refresh({ git, gitDir }: CheckoutFiles): Promise<boolean> {
  const index = join(gitDir, 'index');
  const stamp = (): Promise<string> => git.session.machine.files.stampOf(index);
  const [before, entry] = [await stamp(), await lstat(index)];
  if (!entry.isFile()) return true;
  if (secondOf(entry.mtimeMs) >= secondOf(Date.now() - TICK_MS)) return false;
  const env = await emptyIndex(git);
  await copyFile(index, env.GIT_INDEX_FILE);
  // An index's own time tells Git which of its entries to doubt, so each copy keeps it.
  await utimes(env.GIT_INDEX_FILE, entry.atime, secondOf(entry.mtimeMs));
  await git.bytes(REFRESH, { env });
  await replaceIndex(index, env.GIT_INDEX_FILE, async () => before === (await stamp()));
  return true;
}

/** Takes the lock as Git does. */
async function replaceIndex(index: string, source: string, isUnchanged: () => Promise<boolean>): Promise<void> {
  const [content, { atime, mtimeMs }] = await Promise.all([readFile(source), stat(source)]);
  const lockPath = `${index}.lock`;
  const lock = await open(lockPath, 'wx');
  try {
    await lock
      .writeFile(content)
      .then(() => lock.utimes(atime, secondOf(mtimeMs)))
      .finally(() => lock.close());
    if (!(await isUnchanged())) throw new Error('Another Git has written the index meanwhile.');
    await rename(lockPath, index);
  } catch (error) {
    await rm(lockPath, { force: true });
    throw error;
  }
}
