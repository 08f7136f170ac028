import type { Topics } from '../../callers/topics.ts';
import type { ChangeTracker } from '../checkpoints/tracker.ts';

/** A run that has just ended holds its folder until its process has gone. */
const LOCK_PATIENCE_MS = 2000;

export interface LockParts {
  queue: {
    writerIn(folder: string): number | undefined;
    whileReserved<T>(folder: string, reason: string, work: () => Promise<T>): Promise<T>;
  };
  topics: Topics;
  projects: { tracker: ChangeTracker };
}

/** For Belay's own writes in a folder of this computer. It refuses while a turn writes there, and none starts meanwhile. */
export async function whileLocked<T>(
  { queue, topics, projects }: LockParts,
  folder: string,
  reason: string,
  work: () => Promise<T>,
): Promise<T> {
  await topics.until('host', () => queue.writerIn(folder) === undefined, LOCK_PATIENCE_MS);
  const writer = queue.writerIn(folder);
  if (writer) throw new Error(`Run ${writer} is writing in ${folder}. Try again when its turn has ended, or stop it.`);
  return queue.whileReserved(folder, reason, async () => {
    // Or a turn's last checkpoint could take these writes for the agent's.
    await projects.tracker.settledIn({ cwd: folder });
    return work();
  });
}
