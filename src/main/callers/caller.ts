import type { ProcessOrigin } from '../machines/process/supervisor.ts';

/** Who is on the other end of a connection. */
export interface Caller {
  kind: 'window' | 'terminal' | 'mcp';
  /** `you`, `terminal`, or what an MCP client calls itself. */
  name: string;
  /** Absent for the host's own window. */
  peer?: { cwd: string; interactive: boolean; origin(): Promise<ProcessOrigin> };
  /** Aborts when the caller goes away or cancels. It ends waits, never runs. */
  signal: AbortSignal;
}

/** The run whose agent is calling, if it is one of ours. */
export async function callingRun(caller: Caller): Promise<number | null> {
  return (await caller.peer?.origin())?.runId ?? null;
}
