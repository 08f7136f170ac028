import { useReactFlow } from '@xyflow/react';
import { Scan, ZoomIn, ZoomOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { useProviders } from '../stores/providers.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Choice } from '../ui/field.tsx';
import { Mark } from '../ui/mark.tsx';
import { type Agent, type Filter, STATES } from './agents.ts';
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

export function ViewControls({ agents }: { agents: Agent[] }): ReactNode {
  const flow = useReactFlow();
  const waiting = agents.filter(({ status }) => status === 'waiting');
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
