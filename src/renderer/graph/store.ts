import type { Viewport } from '@xyflow/react';
import { useLayoutEffect, useMemo } from 'react';
import { create } from 'zustand';
import { hasEnded } from '../../shared/run-status.ts';
import { useApprovals } from '../stores/approvals.ts';
import { useRuns } from '../stores/runs.ts';
import { type Agent, agentsOf, type Filter, visibleAgents } from './agents.ts';
import { type Places, place } from './layout.ts';

const RECENT_MS = 30 * 60_000;

/** Kept when the screen is left. Only a person changes it, except to place a new agent or show one that waits. */
interface GraphState {
  filter: Filter;
  selected: string | null;
  viewport: Viewport;
  places: Places;
  /** Teams that ended before this are earlier ones. It does not follow the clock, so that none vanishes by itself. */
  since: number;
}

function afresh(): Pick<GraphState, 'viewport' | 'places' | 'since'> {
  return { viewport: { x: 20, y: 20, zoom: 1 }, places: new Map(), since: Date.now() - RECENT_MS };
}

export const useGraph = create<GraphState>(() => ({
  filter: { text: '', provider: '', state: 'any', earlier: false },
  selected: null,
  ...afresh(),
}));

export function tidy(): void {
  useGraph.setState(afresh());
}

export function setFilter(change: Partial<Filter>): void {
  useGraph.setState(({ filter }) => ({ filter: { ...filter, ...change }, ...afresh() }));
}

export function select(selected: string | null): void {
  useGraph.setState({ selected });
}

export function useAgents(): { all: Map<string, Agent>; shown: Agent[]; places: Places } {
  const runs = useRuns(({ byId }) => byId);
  const pending = useApprovals((state) => state.pending);
  const filter = useGraph((state) => state.filter);
  const since = useGraph((state) => state.since);
  const placed = useGraph((state) => state.places);
  const agents = useMemo(() => {
    const all = agentsOf(runs.values(), pending);
    const shown = visibleAgents(all, filter, (id) => {
      const run = runs.get(id);
      return run !== undefined && (!hasEnded(run.status) || (run.endedAt ?? run.createdAt) >= since);
    });
    return { all, shown, places: place(placed, shown) };
  }, [runs, pending, filter, since, placed]);
  useLayoutEffect(() => useGraph.setState({ places: agents.places }), [agents.places]);
  return agents;
}
