import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { shallow } from 'zustand/shallow';
import { hasEnded } from '../../shared/run-status.ts';
import { STATUS_LABELS, withoutFolder } from '../../shared/transcript/format.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { dotted, formatTokens } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import type { Agent } from './agents.ts';

export type FlowNode = Node<Pick<Agent, keyof Agent>>;

export function useOrigin({ kind, provider, role }: Agent): string {
  const label = useProviderLabel(provider);
  return dotted(kind === 'run' ? label : `${label} sub-agent`, role);
}

export function describeWork({ steps, tokens }: Agent): string {
  return dotted(`${steps} ${steps === 1 ? 'step' : 'steps'}`, tokens ? formatTokens(tokens) : null);
}

function Line({ className = 'text-muted', children }: { className?: string; children: string }): ReactNode {
  return (
    <div className={`truncate text-xs ${className}`} title={children}>
      {children}
    </div>
  );
}

function AgentCard({ data: agent, selected }: NodeProps<FlowNode>): ReactNode {
  const { status, action, lastTool, cwd } = agent;
  const waiting = status === 'waiting';
  const doing = !waiting && !hasEnded(status) && status !== 'idle' && action && withoutFolder(action, cwd);
  const look = waiting ? 'border-ask bg-ask-wash ring-2 ring-ask' : 'border-edge bg-panel hover:border-muted';
  const outline = selected ? 'outline-2 outline-offset-3 outline-ink' : '';
  return (
    <div className={`h-full cursor-pointer rounded-lg border px-2.5 py-1 ${look} ${outline}`}>
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      <div className="flex items-center gap-1.5">
        <Mark state={agent.shown} />
        <span className="flex-1 truncate font-semibold" title={agent.name}>
          {agent.name}
        </span>
        {agent.kind === 'run' && <span className="text-muted">#{agent.id}</span>}
      </div>
      <Line>{useOrigin(agent)}</Line>
      <Line className={waiting ? 'font-semibold text-ask' : ''}>{dotted(STATUS_LABELS[agent.shown], doing)}</Line>
      <Line>{lastTool ? `Last tool: ${withoutFolder(lastTool, cwd).replace(/^tool /, '')}` : 'No tool used'}</Line>
      <Line>{describeWork(agent)}</Line>
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
    </div>
  );
}

export const AgentNode = memo(AgentCard, (a, b) => a.selected === b.selected && shallow(a.data, b.data));
