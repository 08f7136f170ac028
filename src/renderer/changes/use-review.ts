import { useEffect, useReducer } from 'react';
import type { Review } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { attempt } from '../ui/toasts.tsx';
import { useFetched } from './use-fetched.ts';

export interface Reviewing {
  review: Review | undefined;
  error: string | undefined;
  reload(): void;
}

/** Follows a run's changes as it works, and after the person has been away in an editor. */
export function useReview({ id, status, progress, changes, worktree }: RunSummary): Reviewing {
  const [reloads, reload] = useReducer((count: number) => count + 1, 0);
  const version = JSON.stringify([id, status, progress.steps, progress.action, changes, worktree, reloads]);
  const { value: review, error } = useFetched(version, () => call('changes.get', { id, fresh: true }));
  useEffect(() => {
    addEventListener('focus', reload);
    return () => removeEventListener('focus', reload);
  }, []);
  const unseen = review !== undefined && changes?.seen === false;
  useEffect(() => {
    if (unseen) attempt(call('changes.markSeen', { id }));
  }, [id, unseen]);
  return { review, error, reload };
}
