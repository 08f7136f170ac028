import { randomUUID } from 'node:crypto';
import { type CallerRecord, THE_WINDOW } from '../../shared/caller.ts';
import type { Device } from '../../shared/remote.ts';
import type { Environment } from '../machines/process/environment.ts';
import type { ProcessOrigin, Supervisor } from '../machines/process/supervisor.ts';
import type { Caller, Right } from './caller.ts';
import type { Hello, Peer } from './peer.ts';
import { RIGHTS } from './rights.ts';
import type { WindowKeys } from './window-keys.ts';

/** A process that has connected to the host. */
export interface Suspect extends Pick<ProcessOrigin, 'lineage'> {
  env: Hello['env'];
}

export interface Witnesses {
  watched: { hasStarted(suspect: Suspect): Promise<boolean> };
  supervisor: Pick<Supervisor, 'originOf'>;
  windowKeys: WindowKeys;
  variablesOf(runId: number): Environment;
}

/** An MCP client's is replaced once it has introduced itself. */
const NAMES: Record<Hello['kind'], string> = {
  window: 'terminal',
  terminal: 'terminal',
  paperclip: 'Paperclip',
  mcp: 'an MCP client',
};

export function windowCaller(signal: AbortSignal): Caller {
  const fromNowhere = { folder: null, variables: {}, startedByBelay: false, isWatched: false };
  return { ...THE_WINDOW, ...fromNowhere, rights: RIGHTS.window, signal };
}

/** For a call whose signature has been checked. */
export function deviceCaller(
  { id, name, cardsOnly }: Pick<Device, 'id' | 'name' | 'cardsOnly'>,
  signal: AbortSignal,
): Caller {
  const rights = cardsOnly ? RIGHTS.cardsOnlyDevice : RIGHTS.device;
  return { ...windowCaller(signal), id: `device ${id}`, kind: 'device', name, rights };
}

/**
 * Says who is on a connection. The greeting chooses a protocol, and can give up rights, but never gains one: those
 * rest on the process that the kernel names, and on a key for a window.
 */
export async function identify(
  { hello, pid, signal }: Pick<Peer, 'hello' | 'pid' | 'signal'>,
  { supervisor, watched, windowKeys, variablesOf }: Witnesses,
): Promise<Caller> {
  const origin = await supervisor.originOf(pid, hello.marker);
  const { runId, ours, row, lineage } = origin;
  if (!ours && windowKeys.admits(hello.windowKey, pid)) return windowCaller(signal);

  const isWatched = runId === null && (await watched.hasStarted({ lineage, env: hello.env }));
  const kind = hello.kind === 'window' ? 'terminal' : hello.kind;
  // A command lasts a moment, so its caller is the shell or script that ran it.
  const owner = (kind === 'terminal' ? row?.parent : row?.pid) ?? randomUUID();
  return {
    ...(runId === null ? { id: `${kind} ${owner}`, kind } : { id: `run ${runId}`, kind: 'run', runId }),
    name: NAMES[hello.kind],
    rights: isWatched ? RIGHTS.agent : rightsOf(hello, origin),
    startedByBelay: ours,
    isWatched,
    folder: hello.cwd,
    // With a PATH of its choosing, an agent could have Belay start any program outside its sandbox.
    variables: runId !== null ? variablesOf(runId) : row ? hello.env : {},
    signal,
  };
}

function rightsOf({ kind, interactive }: Hello, { ours, runId, row }: ProcessOrigin): ReadonlySet<Right> {
  if (runId !== null) return RIGHTS.agent;
  if (kind === 'paperclip') return RIGHTS.paperclip;
  if (ours || !row || kind === 'mcp') return RIGHTS.program;
  return interactive && row.inForeground ? RIGHTS.personAtTerminal : RIGHTS.script;
}

/** Stands for whoever started a run, when Belay carries out what they chose beforehand. Their ceiling still holds. */
export function absentCaller({ id, kind, name }: CallerRecord): Caller {
  const { signal } = new AbortController();
  if (kind === 'window') return windowCaller(signal);
  return { ...windowCaller(signal), id, kind, name, rights: RIGHTS.program };
}
