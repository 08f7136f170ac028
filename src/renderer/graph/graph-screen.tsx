import { Network } from 'lucide-react';
import { Introduction } from '../ui/introduction.tsx';
import '@xyflow/react/dist/base.css';
import { ReactFlowProvider } from '@xyflow/react';
import type { ReactNode } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { InboxColumn } from '../inbox/inbox-column.tsx';
import { SEPARATOR } from '../ui/separator.ts';
import { AgentPanel } from './agent-panel.tsx';
import { Canvas } from './canvas.tsx';
import { useAgents, useGraph } from './store.ts';
import { Filters, ViewControls } from './toolbar.tsx';

export function GraphScreen(): ReactNode {
  const layout = useDefaultLayout({ id: 'graph', onlySaveAfterUserInteractions: true });
  const { all, shown, places } = useAgents();
  const selected = all.get(useGraph((state) => state.selected) ?? '');
  return (
    <Group {...layout}>
      <Panel id="graph" minSize={360} className="flex flex-col">
        <ReactFlowProvider>
          <Filters />
          <div className="relative min-h-0 flex-1">
            <Canvas agents={shown} places={places} />
            {shown.length === 0 && (
              <div className="absolute inset-0 flex">
                <Introduction icon={Network} title={all.size === 0 ? 'No agent yet' : 'No agent matches'}>
                  <p>
                    {all.size === 0
                      ? 'Agents appear here as they start, each with its sub-agents and the runs that it delegates.'
                      : 'Change the filters, or turn on “Earlier runs”.'}
                  </p>
                </Introduction>
              </div>
            )}
          </div>
          <ViewControls agents={shown} />
        </ReactFlowProvider>
      </Panel>
      <Separator aria-label="Resize the side panel" className={SEPARATOR} />
      <Panel id="agent" defaultSize="32%" minSize={320}>
        {selected ? <AgentPanel key={selected.key} agent={selected} /> : <InboxColumn />}
      </Panel>
    </Group>
  );
}
