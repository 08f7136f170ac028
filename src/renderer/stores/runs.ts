import { create } from 'zustand';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';
import { dropDraftsOf } from './drafts.ts';

interface RunsState {
  byId: ReadonlyMap<number, RunSummary>;
  loaded: boolean;
}

export const useRuns = create<RunsState>(() => ({ byId: new Map(), loaded: false }));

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
    const byId = withRuns(useRuns.getState().byId, runs);
    for (const id of deleted) {
      byId.delete(id);
      dropDraftsOf('run', id);
    }
    useRuns.setState({ byId, loaded: true });
  });
}
