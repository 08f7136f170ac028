import type { Conversation } from '../../shared/history.ts';
import { type ShownStatus, shownStatus } from '../../shared/run-status.ts';
import { useRuns } from '../stores/runs.ts';

/** As on the other screens. Only the run knows whether an idle turn is done or was interrupted. */
export function useShownStatus({ status, runId }: Pick<Conversation, 'status' | 'runId'>): ShownStatus | null {
  return useRuns(({ byId }) => {
    const run = status === 'idle' && runId !== null ? byId.get(runId) : undefined;
    return run ? shownStatus(run) : status;
  });
}
