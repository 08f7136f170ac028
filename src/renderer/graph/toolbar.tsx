import { useReactFlow, useStore } from '@xyflow/react';
import { Scan, ZoomIn, ZoomOut } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { useApprovals } from '../stores/approvals.ts';
import { useProviders } from '../stores/providers.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Choice } from '../ui/field.tsx';
import { Mark } from '../ui/mark.tsx';
import { type Agent, agentKey, type Filter, STATES } from './agents.ts';
import { NODE } from './layout.ts';
import { select, setFilter, tidy, useGraph } from './store.ts';

export function Filters(): ReactNode {
  const filter = useGraph((state) => state.filter);
  const providers = useProviders(({ list }) => list);
  return (
    <search className="flex flex-wrap items-center gap-2 border-b px-3 py-2">
      <input
        type="search"
        aria-label="Filter agents"
        placeholder="Name, role or #number"
        className="field w-auto max-w-64 flex-1 basis-32 py-1"
        value={filter.text}
        onChange={({ target }) => setFilter({ text: target.value })}
      />
      <select
        aria-label="Provider"
        className="field w-auto py-1"
        value={filter.provider}
        onChange={({ target }) => setFilter({ provider: target.value })}
      >
        <option value="">Any provider</option>
        {providers.map(({ id, label }) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="State"
        className="field w-auto py-1"
        value={filter.state}
        onChange={({ target }) => setFilter({ state: target.value as Filter['state'] })}
      >
        {Object.entries(STATES).map(([state, { label }]) => (
          <option key={state} value={state}>
            {label}
          </option>
        ))}
      </select>
      <Choice type="checkbox" checked={filter.earlier} onChange={(earlier) => setFilter({ earlier })}>
        Earlier runs
      </Choice>
    </search>
  );
}

/** When an agent begins to wait and none that waits is in view, pans to it. Nothing else moves the view unasked. */
function useWaitingInView(agents: Agent[]): void {
  const flow = useReactFlow();
  const width = useStore((state) => state.width);
  const height = useStore((state) => state.height);
  const isReady = useStore((state) => state.panZoom !== null && state.width > 0);
  const places = useGraph((state) => state.places);
  const since = useGraph((state) => state.since);
  // By the cards, since a run also counts as waiting while only its sub-agent asks.
  const asking = useApprovals(({ pending }) => pending).map(({ runId, request }) => agentKey(runId, request.agentId));
  const placed = asking.filter((key) => places.has(key) && agents.some((agent) => agent.key === key));
  const reveal = useEffectEvent(() => {
    const { x, y, zoom } = useGraph.getState().viewport;
    const spots = placed.flatMap((key) => places.get(key) ?? []);
    const inView = spots.some((spot) => {
      const [left, top] = [spot.x * zoom + x, spot.y * zoom + y];
      return left >= 0 && top >= 0 && left + NODE.width * zoom <= width && top + NODE.height * zoom <= height;
    });
    const [first] = spots;
    if (first && !inView) void flow.setCenter(first.x + NODE.width / 2, first.y + NODE.height / 2, { zoom });
  });
  useEffect(() => {
    if (isReady) reveal();
  }, [isReady, since, placed.join()]);
}

export function ViewControls({ agents }: { agents: Agent[] }): ReactNode {
  const flow = useReactFlow();
  const waiting = agents.filter(({ status }) => status === 'waiting');
  useWaitingInView(agents);
  function showNextWaiting(): void {
    const at = waiting.findIndex(({ key }) => key === useGraph.getState().selected);
    const next = waiting[(at + 1) % waiting.length];
    if (!next) return;
    select(next.key);
    void flow.fitView({ nodes: [{ id: next.key }], maxZoom: 1 });
  }
  return (
    <div className="flex h-9 shrink-0 items-center gap-1 border-t px-3">
      <p className="mr-2 text-xs text-muted">
        {agents.length} {agents.length === 1 ? 'agent' : 'agents'}
      </p>
      {waiting.length > 0 && (
        <Button look="quiet" onClick={showNextWaiting}>
          <Mark state="waiting" />
          Next waiting
        </Button>
      )}
      <Button look="quiet" className="ml-auto" title="Lay the graph out anew" onClick={tidy}>
        Tidy
      </Button>
      <IconButton icon={ZoomOut} label="Zoom out" onClick={() => flow.zoomOut()} />
      <IconButton icon={ZoomIn} label="Zoom in" onClick={() => flow.zoomIn()} />
      <IconButton icon={Scan} label="Fit all" onClick={() => flow.fitView({ maxZoom: 1 })} />
    </div>
  );
}
