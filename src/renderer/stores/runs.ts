import { create } from 'zustand';
import type { RunSummary } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';
import { dropDraftsOf } from './drafts.ts';

interface RunsState {
  /** The `lastSeq` of a run that is at work may be behind here. `useLastSeq` has it. */
  byId: ReadonlyMap<number, RunSummary>;
  loaded: boolean;
}

export const useRuns = create<RunsState>(() => ({ byId: new Map(), loaded: false }));

/** By run. Each word of each agent moves these, and only a transcript needs to be drawn again for that. */
const useLastSeqs = create<Record<number, number>>(() => ({}));

export function useLastSeq(run: RunSummary | undefined): number {
  return useLastSeqs((seqs) => (run ? (seqs[run.id] ?? run.lastSeq) : 0));
}

function hasOnlyGoneOn(run: RunSummary): boolean {
  const known = useRuns.getState().byId.get(run.id);
  return !isResting(run.status) && JSON.stringify({ ...run, lastSeq: known?.lastSeq }) === JSON.stringify(known);
}

function withRuns(known: Iterable<[number, RunSummary]>, runs: RunSummary[]): Map<number, RunSummary> {
  return new Map([...known, ...runs.map((run) => [run.id, run] as const)]);
}

/** Adds runs that were fetched by other means. A known one is left alone, since this copy may be the older. */
export function rememberRuns(runs: RunSummary[]): void {
  const { byId } = useRuns.getState();
  const unknown = runs.filter(({ id }) => !byId.has(id));
  useRuns.setState({ byId: withRuns(byId, unknown) });
}

export function followRuns(): void {
  let since = 0;
  void follow(['runs'], async (afresh) => {
    const { runs, deleted, cursor } = await call('runs.updates', { since: afresh ? 0 : since });
    since = cursor;
    useLastSeqs.setState(Object.fromEntries(runs.map(({ id, lastSeq }) => [id, lastSeq])));
    const changed = runs.filter((run) => !hasOnlyGoneOn(run));
    if (!afresh && changed.length + deleted.length === 0) return;
    const byId = withRuns(useRuns.getState().byId, changed);
    for (const id of deleted) {
      byId.delete(id);
      dropDraftsOf('run', id);
    }
    useRuns.setState({ byId, loaded: true });
  });
}
