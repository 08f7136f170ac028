import type { Approval } from '../../shared/approval.ts';
import type { RunSummary } from '../../shared/run.ts';
import { hasEnded, type RunStatus, type ShownStatus, shownStatus } from '../../shared/run-status.ts';
import { runMember, subAgentMembers, type TeamMember } from '../../shared/team.ts';

export interface Agent extends TeamMember {
  /** Unique in the graph, which a CLI's id for a sub-agent need not be. */
  key: string;
  /** The agent that started it, or whose work it took over. */
  parentKey: string | null;
  tookOver: boolean;
  cwd: string;
  shown: ShownStatus;
}

export const STATES = {
  any: { label: 'Any state', has: () => true },
  waiting: { label: 'Needs approval', has: (status) => status === 'waiting' },
  live: { label: 'Not ended', has: (status) => !hasEnded(status) },
  trouble: { label: 'Went wrong', has: (status) => hasEnded(status) && !['succeeded', 'cancelled'].includes(status) },
} satisfies Record<string, { label: string; has(status: RunStatus): boolean }>;

export interface Filter {
  text: string;
  /** Empty for any. */
  provider: string;
  state: keyof typeof STATES;
  /** Whether to show teams that ended long ago. */
  earlier: boolean;
}

export function agentKey(runId: number, id: number | string = runId): string {
  return typeof id === 'number' ? `${id}` : `${runId}/${id}`;
}

/** A CLI can tell of a sub-agent before the one that started it. */
function parentsFirst(members: TeamMember[]): TeamMember[] {
  const waiting = new Map(members.map((member) => [member.id, member]));
  function take(id: TeamMember['parentId']): TeamMember[] {
    const member = id === null ? undefined : waiting.get(id);
    if (!member) return [];
    waiting.delete(member.id);
    return [...take(member.parentId), member];
  }
  return members.flatMap(({ id }) => take(id));
}

/** Every run and sub-agent by key, each after its parent. */
export function agentsOf(runs: Iterable<RunSummary>, pending: Approval[]): Map<string, Agent> {
  const agents = new Map<string, Agent>();
  for (const run of [...runs].sort((a, b) => a.id - b.id)) {
    for (const member of [runMember(run), ...parentsFirst(subAgentMembers(run, pending))]) {
      const key = agentKey(run.id, member.id);
      const above = [member.parentId, member.kind === 'run' ? run.handedFrom : run.id];
      const parentKey = above.flatMap((id) => (id === null ? [] : agentKey(run.id, id))).find((it) => agents.has(it));
      const tookOver = member.kind === 'run' && parentKey === `${run.handedFrom}`;
      const shown = member.kind === 'run' ? shownStatus(run) : member.status;
      agents.set(key, { ...member, key, parentKey: parentKey ?? null, tookOver, cwd: run.cwd, shown });
    }
  }
  return agents;
}

/** The agents that match, and those above them. A team is shown if any run of it `isRecent`. */
export function visibleAgents(all: Map<string, Agent>, filter: Filter, isRecent: (runId: number) => boolean): Agent[] {
  const lineage = (key: string | null): string[] => (key ? [key, ...lineage(all.get(key)?.parentKey ?? null)] : []);
  const teamOf = ({ key }: Agent): string | undefined => lineage(key).at(-1);
  const agents = [...all.values()];
  const teams = new Set(agents.filter(({ runId }) => filter.earlier || isRecent(runId)).map(teamOf));
  const text = filter.text.trim().toLowerCase();
  const matches = agents.filter(
    (agent) =>
      teams.has(teamOf(agent)) &&
      (filter.provider === '' || agent.provider === filter.provider) &&
      STATES[filter.state].has(agent.status) &&
      `#${agent.runId} ${agent.name} ${agent.role ?? ''}`.toLowerCase().includes(text),
  );
  const shown = new Set(matches.flatMap(({ key }) => lineage(key)));
  return agents.filter(({ key }) => shown.has(key));
}
