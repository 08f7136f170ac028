import type { RunSummary } from '../../../shared/run.ts';
import { isResting, shownStatus } from '../../../shared/run-status.ts';
import { needsReview } from '../../changes/wording.ts';
import type { Absence } from './presence.ts';

/** What a run wants of the person, most pressing first. */
export const NEEDS = ['waiting', 'unread', 'ready'] as const;
export type Need = (typeof NEEDS)[number];

export const NEED_LABELS: Record<Need, string> = { waiting: 'Waiting', unread: 'Unread', ready: 'Ready to land' };

export function wentWell(run: RunSummary): boolean {
  return ['done', 'succeeded'].includes(shownStatus(run));
}

export function wentWrong({ status }: RunSummary): boolean {
  return isResting(status) && !['idle', 'succeeded', 'cancelled'].includes(status);
}

/** Newest first, and without delegates. */
export function endedDuring(runs: Iterable<RunSummary>, { since, until }: Absence): RunSummary[] {
  return [...runs]
    .filter(({ parentId, endedAt }) => parentId === null && endedAt && endedAt > since && endedAt <= until)
    .sort((a, b) => b.id - a.id);
}

/** Work that was cut short or failed its check is not ready, and a pull request is already on its way. */
function isReadyToLand(run: RunSummary): boolean {
  const { worktree, check, handedTo } = run;
  const isFinished = wentWell(run) && check?.status !== 'failed' && handedTo === null;
  return isFinished && worktree !== undefined && !worktree.pullRequest && needsReview(run);
}

export function needOf(run: RunSummary): Need | undefined {
  if (run.status === 'waiting') return 'waiting';
  if (run.archived) return undefined;
  if (run.unread) return 'unread';
  return isReadyToLand(run) ? 'ready' : undefined;
}
