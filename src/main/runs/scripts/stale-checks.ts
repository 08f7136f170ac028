import type { Check } from '../../../shared/check.ts';
import type { Run, RunSummary } from '../../../shared/run.ts';
import type { ChangeTracker } from '../../projects/checkpoints/tracker.ts';

const FOLDERS_AT_ONCE = 6;

type Edit = (id: number, change: (run: Run) => void) => unknown;

/** Holds checks' results against the files as they are now, with one look at each folder. */
export async function refreshChecks(runs: RunSummary[], tracker: ChangeTracker, edit: Edit): Promise<void> {
  const checked = runs.filter(({ check, worktree }) => check?.version && (!worktree || worktree.state === 'open'));
  const folders = Map.groupBy(checked, ({ target, worktree, cwd }) => `${target}:${worktree?.path ?? cwd}`).values();
  async function work(): Promise<void> {
    for (const sharers of folders) {
      // A live run's check may be replaced during the look, by one of newer files.
      const seen = sharers.map(({ id, check }) => ({ id, check }));
      const version = sharers[0] ? await tracker.versionOf(sharers[0]) : null;
      for (const run of seen) holdAgainst(version, run, edit);
    }
  }
  await Promise.all(Array.from({ length: FOLDERS_AT_ONCE }, work));
}

/** A result is valid again if the files are put back. */
function holdAgainst(version: string | null, { id, check }: Pick<RunSummary, 'id' | 'check'>, edit: Edit): void {
  if (!check) return;
  const status: Check['status'] = version !== check.version ? 'stale' : check.exitCode === 0 ? 'passed' : 'failed';
  if (status === check.status) return;
  edit(id, ({ check: now }) => {
    // Another check may have ended during the look.
    if (now?.version === check.version && now.exitCode === check.exitCode) now.status = status;
  });
}
