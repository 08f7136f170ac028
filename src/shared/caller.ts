/** A caller as it is stored and shown. The host decides all but `name`. */
export interface CallerRecord {
  /** The same for as long as it is the same caller. Compare this, never `name`. */
  id: string;
  /** `terminal` is the command line, in a script too. Whatever descends from a run is `run`, however it calls. */
  kind: 'window' | 'terminal' | 'device' | 'mcp' | 'paperclip' | 'run';
  /** For display, and the key of `clientCeilings` and `historyAccess`. An MCP client chooses its own. */
  name: string;
  /** Set for a `run`. */
  runId?: number;
}

/** Who or what closed a card. Belay itself withdraws one. */
export type Decider = CallerRecord | { kind: 'rule'; ruleId: number } | { kind: 'belay' };

export const THE_WINDOW: CallerRecord = { id: 'window', kind: 'window', name: 'you' };

/** Could be taken for one of Belay's own callers, also through letters that only look the same. */
const MISLEADING_NAME = /^\W*(?:you|terminal|paperclip|run \d+)\b|[^ -~]/i;

/** Words for a person, in which no MCP client can pass for someone else. */
export function describeCaller({ kind, name, runId }: CallerRecord): string {
  if (kind === 'run') return `run ${runId}`;
  if (kind === 'device') return `you on “${name}”`;
  return kind === 'mcp' && MISLEADING_NAME.test(name) ? `the MCP client “${name}”` : name;
}

/** A decision's `by`, less the obvious: the window need not say that it was the window. */
export function describeDecider({ by, decider }: { by: string; decider?: Decider }): string {
  return decider?.kind === 'window' ? decider.name : by;
}

/** What came with a decision, for a person. A rule's message only repeats its name for the agent. */
export function deciderWords({ message, decider }: { message?: string | null; decider?: Decider }): string | undefined {
  return (decider?.kind !== 'rule' && message) || undefined;
}
