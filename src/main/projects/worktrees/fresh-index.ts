import { pathStyle } from '../../machines/paths/folders.ts';
import { openFiles } from '../git/checkout.ts';
import type { Checkout } from '../git/facts.ts';
import type { GitSession } from '../git/session.ts';

const secondOf = (time: number): number => Math.floor(time / 1000);
/** A file's time can lag the clock by a tick of the system's. */
const TICK_MS = 20;
/** A split index could get its other half in Belay's own Git folder, which does not last. */
const REFRESH = ['update-index', '-q', '--no-split-index', '--unmerged', '--ignore-submodules', '--refresh'];

/**
 * Git reads each file again that was written in the same second as the index, which in a new worktree is most of them,
 * until something writes the index anew. This does so once. It takes the index's lock, so call it only while the
 * run's tools are held or over.
 */
export async function settleIndex(session: GitSession, checkout: Checkout): Promise<void> {
  if (!session.remembers) return;
  async function settle(): Promise<boolean> {
    const [index] = await session.machine.files.entriesAt([pathStyle(checkout.gitDir).join(checkout.gitDir, 'index')]);
    if (!index || secondOf(index.changedAt) >= secondOf(Date.now() - TICK_MS)) return false;
    // It fails if another Git holds the lock, and then costs only speed.
    await (await openFiles(session, checkout)).git.attempt(REFRESH);
    return true;
  }
  await session.recall(
    `settled ${checkout.gitDir}`,
    async () => '',
    settle,
    async (isDone) => isDone,
  );
}
