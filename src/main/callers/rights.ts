import type { HostStatus } from '../../shared/api/host.ts';
import type { Caller } from './caller.ts';
import type { HostMethod } from './handlers.ts';

/** What any caller may do. A method that is not listed is the window's alone, so a new one starts out closed. */
const OPEN_TO_ALL: ReadonlySet<HostMethod> = new Set<HostMethod>([
  'host.status',
  'host.watch',
  'host.reveal',
  'host.quit',
  'settings.get',
  'providers.list',
  'providers.status',
  'providers.agents',
  'targets.test',
  'targets.realFolder',
  'runs.start',
  'runs.get',
  'runs.list',
  'runs.changes',
  'runs.events',
  'runs.eventsBefore',
  'runs.wait',
  'runs.send',
  'runs.handOff',
  'runs.stop',
  'runs.close',
  'changes.get',
  'approvals.pending',
  'approvals.log',
  'history.list',
  'history.search',
  'history.get',
  'history.events',
  'history.export',
  'history.status',
  'history.sync',
]);

export interface Policy {
  mode: HostStatus['mode'];
  terminalApprovals: boolean;
}

/** Throws, with the reason, unless the caller may call the method. */
export async function authorize(method: HostMethod, caller: Caller, policy: Policy): Promise<void> {
  if (caller.kind === 'window' || OPEN_TO_ALL.has(method)) return;
  if (method !== 'approvals.decide') throw new Error(`Only Belay's window may call ${method}.`);
  const origin = await caller.peer?.origin();
  if (caller.kind !== 'terminal' || !origin || origin.ours) {
    throw new Error('An agent, or anything else that Belay started, cannot answer an approval. A person decides.');
  }
  if (policy.mode === 'desktop' && !policy.terminalApprovals) {
    throw new Error('Answer this in Belay\'s window, or turn on "terminalApprovals" in Settings.');
  }
  if (!caller.peer?.interactive || !origin.hasTerminal) {
    throw new Error('An approval is answered by a person at an interactive terminal, not from a script or a pipe.');
  }
}

/** The desktop app has a window of its own, so only a windowless host lets one attach, and never one that it started. */
export async function mayAttachAsWindow({ peer }: Pick<Caller, 'peer'>, mode: HostStatus['mode']): Promise<boolean> {
  return mode === 'windowless' && (await peer?.origin())?.ours === false;
}
