import { type Edge, type NodeChange, ReactFlow } from '@xyflow/react';
import type { ReactNode } from 'react';
import { AgentNode, type FlowNode } from './agent-node.tsx';
import type { Agent } from './agents.ts';
import { NODE, type Places } from './layout.ts';
import { select, useGraph } from './store.ts';

const NODE_TYPES = { agent: AgentNode };
const HINTS = { 'node.a11yDescription.keyboardDisabled': 'Press Enter to read its transcript.' };
const LINES = {
  started: { stroke: 'var(--color-muted)' },
  waiting: { stroke: 'var(--color-ask)', strokeWidth: 2.5 },
  tookOver: { stroke: 'var(--color-muted)', strokeDasharray: '5 4' },
};

function edgeTo({ key, parentKey, status, tookOver }: Agent): Edge[] {
  if (parentKey === null) return [];
  const style = LINES[tookOver ? 'tookOver' : status === 'waiting' ? 'waiting' : 'started'];
  const ariaLabel = `${parentKey} ${tookOver ? 'handed off to' : 'started'} ${key}`;
  return [{ id: key, source: parentKey, target: key, selectable: false, style, ariaLabel }];
}

function onNodesChange(changes: NodeChange[]): void {
  for (const change of changes) if (change.type === 'select' && change.selected) select(change.id);
}

export function Canvas({ agents, places }: { agents: Agent[]; places: Places }): ReactNode {
  const selected = useGraph((state) => state.selected);
  const viewport = useGraph((state) => state.viewport);
  const nodes = agents.map(
    (agent): FlowNode => ({
      id: agent.key,
      type: 'agent',
      data: agent,
      position: places.get(agent.key) ?? { x: 0, y: 0 },
      selected: agent.key === selected,
      ariaRole: 'button',
      domAttributes: { 'aria-pressed': agent.key === selected },
      className: 'rounded-lg',
      ...NODE,
      // Without it, a node counts as new at each update, and its edges blink.
      measured: NODE,
    }),
  );
  return (
    <ReactFlow
      aria-label="Graph of agents"
      nodes={nodes}
      edges={agents.flatMap(edgeTo)}
      nodeTypes={NODE_TYPES}
      onNodesChange={onNodesChange}
      viewport={viewport}
      onViewportChange={(moved) => useGraph.setState({ viewport: moved })}
      minZoom={0.05}
      maxZoom={1.5}
      panOnScroll
      zoomOnDoubleClick={false}
      nodesDraggable={false}
      nodesConnectable={false}
      edgesFocusable={false}
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      panActivationKeyCode={null}
      ariaLabelConfig={HINTS}
      proOptions={{ hideAttribution: true }}
    />
  );
}
