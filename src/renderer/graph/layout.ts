import { Graph, layout } from '@dagrejs/dagre';
import { hasEnded, type RunStatus } from '../../shared/run-status.ts';

export const NODE = { width: 240, height: 92 };
const GAP = { x: 56, y: 14 };
const ROW = NODE.height + GAP.y;
const COLUMN = NODE.width + GAP.x;
const SHELF_COLUMNS = 3;

export type Places = ReadonlyMap<string, { x: number; y: number; parentKey: string | null }>;

interface Linked {
  key: string;
  parentKey: string | null;
  status?: RunStatus;
}

function treePlaces(agents: Linked[]): Places {
  // A parent stands level with its first child, so that a large team's root is in the first view.
  const graph = new Graph().setGraph({ rankdir: 'LR', align: 'UL', ranksep: GAP.x, nodesep: GAP.y });
  for (const { key, parentKey } of agents) {
    graph.setNode(`n${key}`, { ...NODE });
    if (parentKey !== null) graph.setEdge(`n${parentKey}`, `n${key}`, {});
  }
  // A forest has no crossings to remove, and looking for them would shuffle siblings.
  layout(graph, { disableOptimalOrderHeuristic: true });
  return new Map(
    agents.map(({ key, parentKey }) => {
      const { x, y } = graph.node(`n${key}`);
      return [key, { x: x - NODE.width / 2, y: y - NODE.height / 2, parentKey }];
    }),
  );
}

function aloneAmong(agents: Linked[]): Set<string> {
  const parents = new Set(agents.map(({ parentKey }) => parentKey));
  return new Set(agents.flatMap(({ key, parentKey }) => (parentKey === null && !parents.has(key) ? key : [])));
}

function bottomOf(places: Places): number {
  return Math.max(-ROW, ...[...places.values()].map(({ y }) => y));
}

/** Agents that work alone stand side by side on shelves below the teams, those that have ended last. */
function tidyPlaces(agents: Linked[]): Places {
  const alone = aloneAmong(agents);
  const {
    teams = [],
    live = [],
    ended = [],
  } = Object.groupBy(agents, ({ key, status }) =>
    !alone.has(key) ? 'teams' : status && hasEnded(status) ? 'ended' : 'live',
  );
  const places = new Map(treePlaces(teams));
  for (const shelved of [live, ended]) {
    const top = bottomOf(places) + ROW;
    for (const [index, { key }] of shelved.entries()) {
      const [row, column] = [Math.floor(index / SHELF_COLUMNS), index % SHELF_COLUMNS];
      places.set(key, { x: column * COLUMN, y: top + row * ROW, parentKey: null });
    }
  }
  return places;
}

/** One that comes alone joins the last row, if that is a shelf with room. A team begins a row. */
function spotOfRoot(key: string, places: Places, alone: Set<string>): { x: number; y: number } {
  const y = bottomOf(places);
  const row = [...places].filter(([, other]) => other.y > y - ROW);
  const x = Math.max(...row.map(([, other]) => other.x)) + COLUMN;
  const joins = row.length > 0 && alone.has(key) && row.every(([other]) => alone.has(other));
  return joins && x < SHELF_COLUMNS * COLUMN ? { x, y } : { x: 0, y: y + ROW };
}

/**
 * Gives each agent a place, and moves one that has it only if its parent turns out to be another. A newcomer takes the
 * first gap beside or below its parent; a new team goes below all.
 * Parents must come before their children.
 */
export function place(before: Places, agents: Linked[]): Places {
  const newcomers = agents.filter(({ key, parentKey }) => before.get(key)?.parentKey !== parentKey);
  if (newcomers.length === 0) return before;
  if (before.size === 0) return tidyPlaces(agents);
  const places = new Map(before);
  const alone = aloneAmong(agents);
  for (const { key, parentKey } of newcomers) {
    places.delete(key);
    const taken = [...places.values()].sort((a, b) => a.y - b.y);
    const parent = parentKey === null ? undefined : places.get(parentKey);
    const spot = parent ? { x: parent.x + COLUMN, y: parent.y } : spotOfRoot(key, places, alone);
    for (const other of taken) {
      if (Math.abs(other.x - spot.x) < NODE.width && Math.abs(other.y - spot.y) < ROW) spot.y = other.y + ROW;
    }
    places.set(key, { ...spot, parentKey });
  }
  return places;
}
