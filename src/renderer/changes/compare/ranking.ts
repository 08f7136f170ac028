import type { CheckStatus } from '../../../shared/check.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';

type Entrant = Pick<RunSummary, 'id' | 'status' | 'check' | 'changes'>;

/** A result that holds for other files, or for none, says nothing either way. */
const STANDING: Record<CheckStatus, number> = { passed: 0, stale: 2, skipped: 2, failed: 3 };
const UNCHECKED = 2;

/** Lower is better. To pass with the tests as they were counts for more than to pass with others. */
function scoreOf({ check, changes }: Entrant): number[] {
  if (check?.status !== 'passed') return [check ? STANDING[check.status] : UNCHECKED, 0, 0];
  return [Number(check.changedTests.length > 0), check.attempts, (changes?.additions ?? 0) + (changes?.deletions ?? 0)];
}

function compare(a: Entrant, b: Entrant): number {
  const other = scoreOf(b);
  return scoreOf(a).reduce((order, score, at) => order || score - (other[at] ?? 0), 0);
}

/** Best first, once all are at rest, so that no column moves while it works. Only one that passed has a place. */
export function ranked<Run extends Entrant>(runs: Run[]): { run: Run; place?: number }[] {
  if (!runs.every(({ status }) => isResting(status))) return runs.map((run) => ({ run }));
  return runs.toSorted(compare).map((run) => ({
    run,
    place: run.check?.status === 'passed' ? 1 + runs.filter((other) => compare(other, run) < 0).length : undefined,
  }));
}
