import type { Approval } from './approval.ts';
import type { RunSummary, SubAgent } from './run.ts';
import type { RunStatus } from './run-status.ts';
import { totalTokens } from './usage.ts';

/** A run or a sub-agent, with the facts that the graph and MCP replies both show. */
export interface TeamMember {
  kind: 'run' | 'sub-agent';
  /** A run's number, or the CLI's id for a sub-agent. */
  id: number | string;
  parentId: number | string | null;
  /** The run that it is, or that it works in. */
  runId: number;
  provider: string;
  name: string;
  role: string | null;
  status: RunStatus;
  steps: number;
  action: string | null;
  lastTool: string | null;
  /** A run's include those of its sub-agents. `null` where the CLI does not say. */
  tokens: number | null;
}

export function runMember({ id, parentId, provider, title, options, status, progress, usage }: RunSummary): TeamMember {
  const { steps, action, lastTool } = progress;
  const about = { kind: 'run', id, parentId, runId: id, provider, name: title, role: options.agent ?? null } as const;
  return { ...about, status, steps, action, lastTool, tokens: totalTokens(usage) };
}

export function subAgentStatus(
  runId: number,
  { id, state }: Pick<SubAgent, 'id' | 'state'>,
  pending: Approval[],
): RunStatus {
  return pending.some((approval) => approval.runId === runId && approval.request.agentId === id) ? 'waiting' : state;
}

export function subAgentMembers(run: RunSummary, pending: Approval[]): TeamMember[] {
  return run.subAgents.map(({ id, parentId, name, role, state, steps, action, lastTool, tokens }) => ({
    kind: 'sub-agent',
    id,
    parentId: parentId ?? run.id,
    runId: run.id,
    provider: run.provider,
    name,
    role,
    status: subAgentStatus(run.id, { id, state }, pending),
    steps,
    action,
    lastTool,
    tokens,
  }));
}
