import type { HostStatus } from '../../shared/api/host.ts';
import type { Caller, Right } from './caller.ts';
import type { HostMethod } from './handlers.ts';

const rights = (...held: Right[]): ReadonlySet<Right> => new Set(held);

const WORKING: Right[] = ['see', 'stop', 'steer', 'work'];

export const RIGHTS = {
  window: rights(
    ...WORKING,
    'quit',
    'undo',
    'remove',
    'readAllHistory',
    'revoke',
    'watch',
    'pair',
    'answer',
    'exceedCeiling',
    'manage',
  ),
  personAtTerminal: rights(...WORKING, 'quit', 'undo', 'remove', 'readAllHistory', 'revoke', 'watch', 'pair', 'answer'),
  script: rights(...WORKING, 'quit', 'undo', 'remove', 'readAllHistory', 'revoke', 'watch'),
  /** An MCP client, and what Belay started. It must never gain a right that stands for a person. */
  program: rights(...WORKING, 'quit'),
  paperclip: rights(...WORKING, 'quit', 'bring'),
  /** Whatever descends from a run, or from a watched conversation. */
  agent: rights(...WORKING),
  /** `remote/device-limits.ts` narrows what it may ask of these. */
  device: rights('beDevice', 'see', 'stop', 'answer', 'steer'),
  cardsOnlyDevice: rights('beDevice', 'see', 'stop', 'answer'),
};

const SEE: ReadonlySet<HostMethod> = new Set<HostMethod>([
  'host.status',
  'host.watch',
  'providers.list',
  'runs.get',
  'runs.list',
  'runs.updates',
  'runs.events',
  'runs.eventsBefore',
  'changes.get',
  'changes.diff',
  'diffs.text',
  'approvals.pending',
  'approvals.log',
]);

const WORK: ReadonlySet<HostMethod> = new Set<HostMethod>([
  'host.reveal',
  'settings.get',
  'providers.status',
  'providers.agents',
  'access.proof',
  'targets.test',
  'targets.realFolder',
  'runs.report',
  'runs.wait',
  'runs.waitAny',
  'runs.handOff',
  'runs.close',
  'rules.list',
  'rules.try',
  'history.list',
  'history.search',
  'history.get',
  'history.events',
  'history.export',
  'history.status',
  'history.sync',
  'watch.hook',
]);

export interface Policy {
  mode: HostStatus['mode'];
  terminalApprovals: boolean;
}

/** A method that is not named here is the window's alone, so a new one starts out closed. */
function rightFor(method: HostMethod): Right {
  if (SEE.has(method)) return 'see';
  if (WORK.has(method)) return 'work';
  if (method === 'runs.start' || method === 'runs.send') return 'steer';
  if (method === 'runs.stop') return 'stop';
  if (method.startsWith('pairing.') || method === 'remote.useTailscale') return 'pair';
  if (method === 'remote.status' || method === 'remote.revoke') return 'revoke';
  if (method.startsWith('device.')) return 'beDevice';
  if (method.startsWith('lease.')) return 'bring';
  if (method.startsWith('watch.')) return 'watch';
  if (method.startsWith('undo.')) return 'undo';
  if (method === 'landing.removeRun') return 'remove';
  // Only one who could answer a card can have read a run.
  if (method === 'runs.markRead') return 'answer';
  if (method === 'host.quit') return 'quit';
  return method === 'approvals.decide' ? 'answer' : 'manage';
}

/** Throws, with the reason, unless the caller may call the method. */
export function authorize(method: HostMethod, caller: Caller, policy: Policy): void {
  const right = rightFor(method);
  const fromCommandLine = caller.kind === 'terminal' && !caller.startedByBelay && !caller.isWatched;
  if (right === 'answer' && fromCommandLine && policy.mode === 'desktop' && !policy.terminalApprovals) {
    throw new Error('Answer this in Belay\'s window, or turn on "terminalApprovals" in Settings.');
  }
  if (right === 'pair' && fromCommandLine && policy.mode === 'desktop') {
    throw new Error("Pair a phone in Belay's window: open Settings, then Phone.");
  }
  if (caller.rights.has(right)) return;
  if (caller.kind === 'device') {
    const isLimited = right === 'steer';
    throw new Error(isLimited ? 'This device is limited to cards.' : `A device may not call ${method}.`);
  }
  if (right === 'beDevice') throw new Error(`Only a paired device may call ${method}.`);
  if (right === 'pair')
    throw new Error("A phone is paired by a person, in Belay's window or at an interactive terminal.");
  if (right === 'revoke') throw new Error('Only a person manages devices. Use the window or your own terminal.');
  if (right === 'undo' || right === 'remove') {
    const deed = right === 'undo' ? 'undo' : 'remove a run';
    throw new Error(
      `An agent, or anything else that Belay started, cannot ${deed}. Use the window or your own terminal.`,
    );
  }
  if (right === 'bring') throw new Error('Only Paperclip can bring a sandbox.');
  if (right === 'watch') throw new Error('An agent cannot change or list what Belay watches. Ask a person.');
  if (right === 'quit') throw new Error('An agent cannot quit Belay, which would interrupt every run. Ask a person.');
  if (right !== 'answer') throw new Error(`Only Belay's window may call ${method}.`);
  throw new Error(
    fromCommandLine
      ? 'An approval is answered by a person at an interactive terminal, not from a script or a pipe.'
      : 'An agent, or anything else that Belay started, cannot answer an approval. A person decides.',
  );
}
