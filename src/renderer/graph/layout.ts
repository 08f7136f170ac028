import { Graph, layout } from '@dagrejs/dagre';

export const NODE = { width: 248, height: 92 };
const GAP = { x: 56, y: 14 };
const ROW = NODE.height + GAP.y;

export type Places = ReadonlyMap<string, { x: number; y: number; parentKey: string | null }>;

interface Linked {
  key: string;
  parentKey: string | null;
}

function tidyPlaces(agents: Linked[]): Places {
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
  for (const { key, parentKey } of newcomers) {
    places.delete(key);
    const taken = [...places.values()].sort((a, b) => a.y - b.y);
    const parent = parentKey === null ? undefined : places.get(parentKey);
    const spot = parent ? { x: parent.x + NODE.width + GAP.x, y: parent.y } : { x: 0, y: (taken.at(-1)?.y ?? 0) + ROW };
    for (const other of taken) {
      if (Math.abs(other.x - spot.x) < NODE.width && Math.abs(other.y - spot.y) < ROW) spot.y = other.y + ROW;
    }
    places.set(key, { ...spot, parentKey });
  }
  return places;
}
