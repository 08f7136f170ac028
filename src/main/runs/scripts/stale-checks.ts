import type { Check } from '../../../shared/check.ts';
import type { Run, RunSummary } from '../../../shared/run.ts';
import type { ChangeTracker } from '../../projects/checkpoints/tracker.ts';

/** Holds a check's result against the files as they are now. One is valid again if they are put back. */
export async function refreshCheck(
  run: RunSummary,
  tracker: ChangeTracker,
  edit: (id: number, change: (run: Run) => void) => unknown,
): Promise<void> {
  const { id, check, worktree } = run;
  if (!check?.version || (worktree && worktree.state !== 'open')) return;
  const holds = (await tracker.versionOf(run)) === check.version;
  const status: Check['status'] = !holds ? 'stale' : check.exitCode === 0 ? 'passed' : 'failed';
  if (status === check.status) return;
  edit(id, ({ check: now }) => {
    // Another check may have ended during the look.
    if (now?.version === check.version && now.exitCode === check.exitCode) now.status = status;
  });
}
