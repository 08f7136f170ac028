import { logFailure } from '../../storage/logger.ts';
import type { Supervisor } from './supervisor.ts';

const INTERVAL_MS = 2000;

/**
 * macOS hides the environment of its own programs, `/bin/zsh` among them, and with it the marker. Such a process can be
 * traced only while its parent lives, so Belay keeps looking while agents work. Call the result to stop.
 */
export function keepTakingStock(supervisor: Pick<Supervisor, 'takeStock'>, isWorking: () => boolean): () => void {
  const timer = setInterval(() => {
    if (isWorking()) supervisor.takeStock().catch(logFailure("The agents' processes could not be listed."));
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}
