import { countFiles } from '../../shared/changes.ts';
import type { PullRequest } from '../../shared/landing.ts';
import type { RunSummary } from '../../shared/run.ts';

const ENDS = { applied: 'applied', kept: 'branch kept', discarded: 'discarded' };

export function needsReview({ worktree, changes, reviewOf }: RunSummary): boolean {
  // A reviewer reads in the worktree of the run that has the work.
  if (!changes?.files || changes.undone === changes.files || reviewOf !== undefined) return false;
  return worktree ? worktree.state === 'open' && !worktree.applied?.isCurrent : !changes.seen;
}

/** A few words for a list, or `undefined` if there is nothing to say. */
export function describeChanges(run: RunSummary): string | undefined {
  const { worktree, changes } = run;
  if (worktree?.state === 'planned') return undefined;
  if (worktree && worktree.state !== 'open') return ENDS[worktree.state];
  if (worktree?.pullRequest) return describePullRequest(worktree.pullRequest);
  if (worktree?.applied?.isCurrent) return 'applied, still open';
  if (!changes?.files) return worktree && 'no changes';
  const { files, undone = 0 } = changes;
  if (undone === files) return 'undone';
  return `${countFiles(files - undone)} ${needsReview(run) ? 'to review' : 'changed'}${undone ? `, ${undone} undone` : ''}`;
}

function describePullRequest({ state, checks }: PullRequest): string {
  if (state !== 'open') return `pull request ${state}`;
  return checks ? `pull request: checks ${checks}` : 'pull request open';
}

export function describeOverlaps({ worktree }: RunSummary): string | undefined {
  return worktree?.overlaps.length ? `same files as ${worktree.overlaps.map((id) => `#${id}`).join(', ')}` : undefined;
}
