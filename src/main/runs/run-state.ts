import type { CallerRecord } from '../../shared/caller.ts';
import type { Failure } from '../../shared/failure.ts';
import type { Message } from '../../shared/message.ts';
import type { EndedStatus, RunStatus } from '../../shared/run-status.ts';

export interface Outcome {
  status: EndedStatus;
  error: Failure | null;
}

export interface QueuedMessage extends Message {
  /** The caller who must first be granted the run's access by a person. */
  needsGrant: CallerRecord | null;
  /** Whether it is to go into the turn ahead of it. It stays in the queue until the agent has it. */
  steers?: boolean;
}

export interface RunState {
  /** `grant` and `budget` wait for a person, `queue` for a slot, and `stopping` for the process tree to die. */
  phase: 'resting' | 'grant' | 'budget' | 'queue' | 'turn' | 'stopping';
  process: 'none' | 'attached' | 'closing';
  /** Not yet sent to the agent, oldest first. */
  messages: readonly QueuedMessage[];
  keepOpen: boolean;
  /** Set from when its token budget runs out until there is more. */
  paused: boolean;
  /** Open approvals of the agent. */
  asking: number;
  /** Why it ended or is stopping; `null` while it goes on. */
  outcome: Outcome | null;
  /** Set from an interrupt until the next turn. The run goes on, but must not end as a success. */
  interrupted?: Outcome;
}

export type RunInput =
  | { type: 'message'; message: QueuedMessage }
  | { type: 'steer'; id: string }
  /** The agent has received a message in mid-turn. */
  | { type: 'steered'; id: string }
  /** Edits, reorders or removes those of `changeableMessages`. */
  | { type: 'rearrange'; messages: QueuedMessage[] }
  | { type: 'interrupt'; outcome: Outcome }
  /** An interrupted turn cannot end while its process lives. */
  | { type: 'abandon-turn' }
  | { type: 'finish' }
  | { type: 'granted' }
  | { type: 'admitted' }
  /** A turn in progress is cut short with its process, and later taken up again with `resumeWith`. */
  | { type: 'pause'; resumeWith: Message }
  /** Like `pause`, but the run then waits in the queue for its folder, and not for a person. */
  | { type: 'yield'; resumeWith: Message }
  /** Ends the process and queues anew, for another access level. A turn in progress goes on with `resumeWith`. */
  | { type: 'restart'; resumeWith: Message }
  | { type: 'unpause' }
  | { type: 'asking'; count: number }
  | { type: 'turn-ended'; outcome: Outcome }
  /** An idle run has nothing to cut short, so it only ends this way if `evenIfIdle`. */
  | { type: 'stop'; outcome: Outcome; evenIfIdle?: boolean }
  /** Lets go of an idle run's process. The next message resumes. */
  | { type: 'detach' }
  | { type: 'process-gone' };

export type RunEffect =
  | { type: 'announce'; message: Message; queued: boolean }
  | { type: 'ask-grant'; message: QueuedMessage }
  | { type: 'ask-budget' }
  | { type: 'record-pause' }
  | { type: 'enqueue' }
  /** Leaves the queue, or gives up the slot and the folder lock. */
  | { type: 'release' }
  | { type: 'start-turn'; message: Message }
  | { type: 'steer-turn'; message: Message }
  | { type: 'record-steering'; message: Message }
  /** Answered by `turn-ended` or `abandon-turn`. */
  | { type: 'interrupt-turn' }
  | { type: 'withdraw-approvals' }
  /** Messages that were dropped from the state without being delivered are unsent from now on. */
  | { type: 'record-outcome'; outcome: Outcome }
  /** Answered by `process-gone`. */
  | { type: 'close-process'; gracefully: boolean };

export type Step = [RunState, ...RunEffect[]];

const SUCCEEDED: Outcome = { status: 'succeeded', error: null };

export function restingState(keepOpen: boolean, outcome: Outcome | null): RunState {
  return { phase: 'resting', process: 'none', messages: [], keepOpen, paused: false, asking: 0, outcome };
}

export function statusOf(state: RunState): RunStatus {
  if (state.phase === 'stopping') return 'running';
  if (state.phase === 'grant' || state.phase === 'budget' || state.asking > 0) return 'waiting';
  if (state.phase === 'turn') return 'running';
  if (state.messages.length > 0) return 'queued';
  return state.outcome?.status ?? 'idle';
}

/** All but the message whose turn is starting, and those that steer. They are the end of the queue. */
export function changeableMessages({ phase, messages }: RunState): QueuedMessage[] {
  return messages.filter(({ steers }, index) => !steers && (index > 0 || phase === 'turn'));
}

export function transition(state: RunState, input: RunInput): Step {
  switch (input.type) {
    case 'message': {
      const queued = state.phase === 'turn' || state.messages.length > 0;
      const outcome = state.phase === 'stopping' ? state.outcome : null;
      const next = { ...state, outcome, messages: [...state.messages, input.message] };
      return advance(next, { type: 'announce', message: input.message, queued });
    }
    case 'steer':
      return steer(state, input.id);
    case 'steered': {
      const message = state.messages.find(({ id }) => id === input.id);
      if (state.phase !== 'turn' || !message) return [state];
      return [
        { ...state, messages: state.messages.filter((each) => each !== message) },
        { type: 'record-steering', message },
      ];
    }
    case 'rearrange':
      return [{ ...state, messages: [...fixedMessages(state), ...input.messages] }];
    case 'interrupt':
      if (state.phase !== 'turn' || state.interrupted) return [state];
      // The interrupt goes first. An agent that first saw its card withdrawn would take that for a denial, and go on.
      return [{ ...state, interrupted: input.outcome }, { type: 'interrupt-turn' }, { type: 'withdraw-approvals' }];
    case 'abandon-turn':
      return state.phase === 'turn' && state.interrupted ? abandon(state) : [state];
    case 'finish': {
      const next = { ...state, keepOpen: false };
      return statusOf(state) === 'idle' ? close({ ...next, outcome: state.interrupted ?? SUCCEEDED }, true) : [next];
    }
    case 'granted':
      return state.phase === 'grant' ? grant(state) : [state];
    case 'admitted': {
      const [message, ...messages] = state.messages;
      if (state.phase !== 'queue' || !message) return [state];
      return [
        { ...state, phase: 'turn', process: 'attached', messages, interrupted: undefined },
        { type: 'start-turn', message },
        ...messages.filter(({ steers }) => steers).map((each): RunEffect => ({ type: 'steer-turn', message: each })),
      ];
    }
    case 'pause':
      return pause(state, input.resumeWith);
    case 'yield':
      return state.phase === 'turn' ? cutShort(state, input.resumeWith) : [state];
    case 'restart':
      return restart(state, input.resumeWith);
    case 'unpause':
      return state.phase === 'budget' ? advance({ ...state, phase: 'resting', paused: false }) : [state];
    case 'asking':
      return [{ ...state, asking: state.phase === 'turn' ? input.count : 0 }];
    case 'turn-ended':
      return state.phase === 'turn' ? endTurn(state, input.outcome) : [state];
    case 'stop':
      return stop(state, input.outcome, input.evenIfIdle ?? false);
    case 'detach':
      if (statusOf(state) !== 'idle') return [state];
      return close({ ...state, outcome: state.keepOpen ? null : (state.interrupted ?? null) }, true);
    case 'process-gone':
      return state.process === 'closing' ? afterProcess(state) : [state];
  }
}

/** Moves the oldest message on, unless the last process still has to let go of the conversation. */
function advance(state: RunState, ...effects: RunEffect[]): Step {
  const [message] = state.messages;
  if (state.phase !== 'resting' || state.process === 'closing' || !message) return [state, ...effects];
  if (state.paused) return [{ ...state, phase: 'budget' }, ...effects, { type: 'ask-budget' }];
  return message.needsGrant === null
    ? [{ ...state, phase: 'queue' }, ...effects, { type: 'enqueue' }]
    : [{ ...state, phase: 'grant' }, ...effects, { type: 'ask-grant', message }];
}

function fixedMessages(state: RunState): QueuedMessage[] {
  const changeable = changeableMessages(state);
  return state.messages.filter((each) => !changeable.includes(each));
}

/** One that still needs a person's grant only moves to the front. */
function steer(state: RunState, id: string): Step {
  const changeable = changeableMessages(state);
  const found = changeable.find((each) => each.id === id);
  if (!found) return [state];
  const message = { ...found, steers: found.needsGrant === null };
  const next = {
    ...state,
    messages: [...fixedMessages(state), message, ...changeable.filter((each) => each !== found)],
  };
  return message.steers && state.phase === 'turn' && !state.interrupted
    ? [next, { type: 'steer-turn', message }]
    : [next];
}

/** What a turn did not take in waits like any other message. */
function withoutSteering(messages: readonly QueuedMessage[]): QueuedMessage[] {
  return messages.map(({ steers, ...message }) => message);
}

function abandon(state: RunState): Step {
  return close({ ...state, phase: 'stopping', asking: 0, messages: withoutSteering(state.messages) }, false);
}

function grant(state: RunState): Step {
  const caller = state.messages[0]?.needsGrant?.id;
  const messages = state.messages.map((each) =>
    each.needsGrant?.id === caller ? { ...each, needsGrant: null } : each,
  );
  return advance({ ...state, phase: 'resting', messages });
}

function pause(state: RunState, resumeWith: Message): Step {
  if (state.phase === 'queue') return advance({ ...state, phase: 'resting', paused: true }, { type: 'release' });
  return state.phase === 'turn' ? cutShort({ ...state, paused: true }, resumeWith) : [state];
}

function restart(state: RunState, resumeWith: Message): Step {
  if (state.phase === 'turn') return cutShort(state, resumeWith);
  if (state.phase === 'grant' || state.phase === 'budget') return [state];
  if (state.phase !== 'queue') return close(state, false);
  return advance(...close({ ...state, phase: 'resting' }, false, { type: 'release' }));
}

function cutShort(state: RunState, resumeWith: Message): Step {
  if (state.interrupted) return abandon(state);
  const messages = [{ ...resumeWith, needsGrant: null }, ...state.messages];
  return close({ ...state, phase: 'stopping', asking: 0, messages }, false, { type: 'withdraw-approvals' });
}

function endTurn(state: RunState, reported: Outcome): Step {
  // The turn may have ended by itself, or failed, before the interrupt reached it.
  const interrupted = reported.status === 'cancelled' ? state.interrupted : undefined;
  const outcome = interrupted ?? reported;
  const resting: RunState = {
    ...state,
    phase: 'resting',
    asking: 0,
    interrupted,
    messages: withoutSteering(state.messages),
  };
  const [next] = state.messages;
  const goesOn = interrupted || (outcome.status === 'succeeded' && (next !== undefined || state.keepOpen));
  const effects: RunEffect[] = [{ type: 'withdraw-approvals' }, { type: 'record-outcome', outcome }];
  // The lock is held until the process is gone: what it left running may still write.
  if (!goesOn) return close({ ...resting, messages: [], outcome }, true, ...effects);
  const announce: RunEffect[] = next ? [{ type: 'announce', message: next, queued: false }] : [];
  return advance(resting, ...effects, { type: 'release' }, ...announce);
}

function stop(state: RunState, cause: Outcome, evenIfIdle: boolean): Step {
  const status = statusOf(state);
  // The first cause of an ending wins; a later stop only hurries the process along.
  if (state.outcome) return close({ ...state, messages: [] }, false);
  if (status === 'idle' && !evenIfIdle) return close({ ...state, outcome: state.interrupted ?? SUCCEEDED }, false);

  const stopped: RunState = {
    ...state,
    messages: [],
    paused: false,
    asking: 0,
    outcome: cause,
    interrupted: undefined,
  };
  if (state.phase === 'turn' || state.phase === 'stopping') {
    return close({ ...stopped, phase: 'stopping' }, false, { type: 'withdraw-approvals' });
  }
  const leaveQueue: RunEffect[] = state.phase === 'queue' ? [{ type: 'release' }] : [];
  return close({ ...stopped, phase: 'resting' }, false, { type: 'withdraw-approvals' }, ...leaveQueue, {
    type: 'record-outcome',
    outcome: cause,
  });
}

function close(state: RunState, gracefully: boolean, ...effects: RunEffect[]): Step {
  if (state.process === 'none') return [state, ...effects];
  return [{ ...state, process: 'closing' }, ...effects, { type: 'close-process', gracefully }];
}

function afterProcess(state: RunState): Step {
  const resting: RunState = { ...state, phase: 'resting', process: 'none' };
  const { outcome } = state;
  const ending = outcome ?? state.interrupted;
  const record: RunEffect[] =
    state.phase !== 'stopping' ? [] : [ending ? { type: 'record-outcome', outcome: ending } : { type: 'record-pause' }];
  const [next] = state.messages;
  if (state.phase === 'stopping' && state.interrupted && next)
    record.push({ type: 'announce', message: next, queued: false });
  return advance({ ...resting, outcome: state.messages.length > 0 ? null : outcome }, ...record, { type: 'release' });
}
