import type { PowerSaveBlocker } from 'electron';
import type { RunSummary } from '../../shared/run.ts';

/** Gives a function that keeps the computer from going to sleep by itself while any of the runs works. */
export function stayAwake(
  blocker: Pick<PowerSaveBlocker, 'start' | 'stop'>,
): (runs: Pick<RunSummary, 'status'>[]) => void {
  let held: number | undefined;
  return (runs) => {
    if (runs.some(({ status }) => status === 'running')) held ??= blocker.start('prevent-app-suspension');
    else if (held !== undefined) {
      blocker.stop(held);
      held = undefined;
    }
  };
}
