import { useEffect } from 'react';
import type { Review } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useFreshCheck } from '../scripts/check-result.tsx';
import { attempt } from '../ui/toasts.tsx';

export interface Reviewing {
  review: Review | undefined;
  error: string | undefined;
  reload(): void;
}

/** Follows a run's changes and check as it works, and after the person has been away in an editor. */
export function useReview(run: RunSummary): Reviewing {
  const { id, status, progress, changes, worktree } = run;
  const version = [status, progress.steps, progress.action, changes, worktree];
  const {
    value: review,
    error,
    reload,
  } = useFetched({ id, fresh: true }, (ref) => call('changes.get', ref), { version, onReturn: true });
  useFreshCheck(run, review?.sets.at(-1)?.tree);
  const unseen = review !== undefined && changes?.seen === false;
  useEffect(() => {
    if (unseen) attempt(call('changes.markSeen', { id }));
  }, [id, unseen]);
  return { review, error, reload };
}
