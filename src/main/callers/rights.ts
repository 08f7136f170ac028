import type { HostStatus } from '../../shared/api/host.ts';
import type { Caller, Right } from './caller.ts';
import type { HostMethod } from './handlers.ts';

const rights = (...held: Right[]): ReadonlySet<Right> => new Set(held);

export const RIGHTS = {
  window: rights('work', 'quit', 'undo', 'remove', 'readAllHistory', 'answer', 'exceedCeiling', 'manage'),
  personAtTerminal: rights('work', 'quit', 'undo', 'remove', 'readAllHistory', 'answer'),
  script: rights('work', 'quit', 'undo', 'remove', 'readAllHistory'),
  /** An MCP client, Paperclip, and what Belay started. It must never gain a right that stands for a person. */
  program: rights('work', 'quit'),
  /** Whatever descends from a run. */
  agent: rights('work'),
};

const WORK: ReadonlySet<HostMethod> = new Set<HostMethod>([
  'host.status',
  'host.watch',
  'host.reveal',
  'settings.get',
  'providers.list',
  'providers.status',
  'providers.agents',
  'access.proof',
  'targets.test',
  'targets.realFolder',
  'runs.start',
  'runs.get',
  'runs.report',
  'runs.list',
  'runs.changes',
  'runs.events',
  'runs.eventsBefore',
  'runs.wait',
  'runs.waitAny',
  'runs.send',
  'runs.handOff',
  'runs.stop',
  'runs.close',
  'changes.get',
  'diffs.text',
  'approvals.pending',
  'approvals.log',
  'rules.list',
  'rules.try',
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

/** A method that is not named here is the window's alone, so a new one starts out closed. */
function rightFor(method: HostMethod): Right {
  if (WORK.has(method)) return 'work';
  if (method.startsWith('undo.')) return 'undo';
  if (method === 'landing.removeRun') return 'remove';
  if (method === 'host.quit') return 'quit';
  return method === 'approvals.decide' ? 'answer' : 'manage';
}

/** Throws, with the reason, unless the caller may call the method. */
export function authorize(method: HostMethod, caller: Caller, policy: Policy): void {
  const right = rightFor(method);
  const fromCommandLine = caller.kind === 'terminal' && !caller.startedByBelay;
  if (right === 'answer' && fromCommandLine && policy.mode === 'desktop' && !policy.terminalApprovals) {
    throw new Error('Answer this in Belay\'s window, or turn on "terminalApprovals" in Settings.');
  }
  if (caller.rights.has(right)) return;
  if (right === 'undo' || right === 'remove') {
    const deed = right === 'undo' ? 'undo' : 'remove a run';
    throw new Error(
      `An agent, or anything else that Belay started, cannot ${deed}. Use the window or your own terminal.`,
    );
  }
  if (right === 'quit') throw new Error('An agent cannot quit Belay, which would interrupt every run. Ask a person.');
  if (right !== 'answer') throw new Error(`Only Belay's window may call ${method}.`);
  throw new Error(
    fromCommandLine
      ? 'An approval is answered by a person at an interactive terminal, not from a script or a pipe.'
      : 'An agent, or anything else that Belay started, cannot answer an approval. A person decides.',
  );
}
