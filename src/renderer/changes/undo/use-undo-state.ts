import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import type { UndoState } from '../../../shared/undo.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';

/** Each undo adds a notice to its run, so one that was made elsewhere shows too. */
export function useUndoState({ id, status, lastSeq, progress }: RunSummary): UndoState | undefined {
  const version = isResting(status) ? lastSeq : `turn ${progress.turns}`;
  return useFetched({ id }, (ref) => call('undo.list', ref), { version }).value;
}
