import type { Run } from '../../../shared/run.ts';
import type { Topics } from '../../callers/topics.ts';
import type { ChangeTracker } from '../checkpoints/tracker.ts';

/** A run that has just ended holds its folder until its process has gone. */
const LOCK_PATIENCE_MS = 2000;

type Place = Pick<Run, 'cwd' | 'target'>;

export interface LockParts {
  queue: {
    writerIn(place: Place): number | undefined;
    whileReserved<T>(place: Place, reason: string, work: () => Promise<T>): Promise<T>;
  };
  topics: Topics;
  projects: { tracker: ChangeTracker };
}

/** For Belay's own writes in a folder. It refuses while a turn writes there, and none starts meanwhile. */
export async function whileLocked<T>(
  { queue, topics, projects }: LockParts,
  place: Place,
  reason: string,
  work: () => Promise<T>,
): Promise<T> {
  await topics.until('host', () => queue.writerIn(place) === undefined, LOCK_PATIENCE_MS);
  const writer = queue.writerIn(place);
  if (writer)
    throw new Error(`Run ${writer} is writing in ${place.cwd}. Try again when its turn has ended, or stop it.`);
  return queue.whileReserved(place, reason, async () => {
    // Or a turn's last checkpoint could take these writes for the agent's.
    await projects.tracker.settledIn(place);
    return work();
  });
}
