import type { AgentEvent } from '../../../shared/event.ts';
import type { Failure } from '../../../shared/failure.ts';
import { failureOf, STOPPED, TIMED_OUT } from './failures.ts';
import { type Result, type Step, Tokens, usageOf } from './stream-protocol.ts';
import { kindOf, titleOf } from './tools.ts';

/** A hook can hand the model an answer only as the reason of a denial. This sets the two apart. */
export const ANSWERED = 'The user answered:';

const DENIED = /denied by pre-tool hook|denied permission|permission check failed/i;
const QUIET_STEPS = ['user_input', 'system_message', 'checkpoint', 'finish', 'unknown', 'error_message'];
const FIELDS = Tokens.keyof().options;
const NO_TOKENS = Tokens.parse({});

export const stepId = (index: number): string => `step-${index}`;

function combine(a: Tokens, b: Tokens, merge: (x: number, y: number) => number): Tokens {
  return Tokens.parse(Object.fromEntries(FIELDS.map((field) => [field, merge(a[field], b[field])])));
}

/** Turns the stream-json output of one process into events. It does no I/O. */
export class StreamTranslator {
  model: string | undefined;
  /** The conversation's total as far as it has been reported; `null` while a resumed one's past is unknown. */
  #counted: Tokens | null = null;
  #turnTokens = NO_TOKENS;
  readonly #metered = new Set<number>();
  readonly #calls = new Map<number, 'open' | 'ended'>();
  /** A call that `agy` refused looks like one that printed nothing, until it shows whether the turn goes on. */
  #silentCall: number | null = null;
  #said: { index: number; text: string } | null = null;
  #sawText = false;
  #notes: { denied?: string; timedOut?: boolean; error?: string } = {};

  /** Older versions say only on stderr that a turn was denied or cut short. */
  stderr(line: string): void {
    if (line.includes('auto-denied')) this.#notes.denied = /"(\w+)" permission/.exec(line)?.[1] ?? 'a tool';
    else if (line.includes('print timeout after')) this.#notes.timedOut = true;
    else if (line.startsWith('AGY_ERROR:')) this.#notes.error = line.slice('AGY_ERROR:'.length);
  }

  step(step: Step): AgentEvent[] {
    const { step_index: index, step_type: type = 'unknown', text_delta: text, usage } = step;
    const events: AgentEvent[] = [];
    if (type === 'tool' || type === 'subagent') events.push(...this.#tool(step));
    else if (type === 'agent_response') {
      events.push(...this.#settleSilentCall('ok'));
      if (text) {
        this.#said = { index, text: (this.#said?.index === index ? this.#said.text : '') + text };
        this.#sawText = true;
        events.push({ type: 'text', id: stepId(index), text });
      }
    } else if (!QUIET_STEPS.includes(type)) events.push({ type: 'unknown', name: `step_update/${type}` });

    if (usage && step.state !== 'ACTIVE' && !this.#metered.has(index)) {
      this.#metered.add(index);
      this.#turnTokens = combine(this.#turnTokens, usage, (x, y) => x + y);
      events.push(...this.#usage(usage));
    }
    return events;
  }

  result(result: Result): { events: AgentEvent[]; failure: Failure | null } {
    const { response = '', denied_actions: actions = [] } = result;
    const events: AgentEvent[] = [];
    if (!this.#sawText && response.trim()) {
      this.#said = { index: -1, text: response };
      events.push({ type: 'text', id: `turn-${result.num_turns}`, text: response });
    }
    const lastMessage = this.#said?.text.trim() ?? '';
    // The list outlives its turn, but a denial stops the turn: one that ends on an answer was not blocked.
    const denied = lastMessage ? undefined : (actions.at(-1)?.action ?? this.#notes.denied);
    events.push(...this.#settleSilentCall(denied ? 'denied' : 'ok'));
    for (const index of this.#calls.keys()) events.push(...this.#end(index, 'failed', ''));
    events.push(...this.#unmetered(result));
    const failure = this.#judge(result, denied, lastMessage);

    this.#calls.clear();
    this.#metered.clear();
    [this.#said, this.#sawText, this.#notes] = [null, false, {}];
    return { events, failure };
  }

  #judge({ status, error, finished_reason }: Result, denied: string | undefined, lastMessage: string): Failure | null {
    if (finished_reason === 'print_timeout' || this.#notes.timedOut) return TIMED_OUT;
    if (finished_reason === 'interrupted' || error === 'interrupted') return STOPPED;
    if (status === 'CANCELED' || status === 'INTERRUPTED') return STOPPED;
    if (status !== 'SUCCESS' || finished_reason) {
      const failure = failureOf(error || this.#notes.error || `the turn ended as ${finished_reason ?? status}`);
      const detailed = failure.kind === 'other' && this.#notes.error ? failureOf(this.#notes.error) : failure;
      return detailed.kind === 'other' ? failure : detailed;
    }
    if (denied) {
      const remedy = 'Check the "ask" and "deny" rules in its settings, then send a message to go on.';
      return {
        kind: 'denied',
        message: `Antigravity refused itself the permission "${denied}" and stopped. ${remedy}`,
      };
    }
    return this.#notes.error && !lastMessage ? failureOf(this.#notes.error) : null;
  }

  #tool({ step_index: index, state, tool_name, tool_info: info, subagent_info }: Step): AgentEvent[] {
    const events: AgentEvent[] = [];
    if (!this.#calls.has(index)) {
      const tool = { name: info?.name ?? tool_name ?? 'tool', args: info?.parameters ?? {} };
      events.push(...this.#settleSilentCall('ok'));
      this.#calls.set(index, 'open');
      this.#said = null;
      events.push({ type: 'tool-call', id: stepId(index), kind: kindOf(tool), title: titleOf(tool) });
    }
    for (const { conversation_id: id, role, type_name } of subagent_info?.subagents ?? []) {
      events.push({ type: 'sub-agent', id, state: 'running', name: role, role: type_name });
    }
    if (state === 'ERROR') {
      const message = info?.error?.message ?? '';
      const status = message.includes(`hook: ${ANSWERED}`) ? 'ok' : DENIED.test(message) ? 'denied' : 'failed';
      events.push(...this.#end(index, status, message.replace(/^tool call denied by pre-tool hook: /, '')));
    } else if (state === 'DONE' && (info?.output || subagent_info)) {
      events.push(...this.#end(index, 'ok', info?.output ?? 'Launched.'));
    } else if (state === 'DONE' && this.#silentCall !== index) {
      events.push(...this.#settleSilentCall('ok'));
      this.#silentCall = index;
    }
    return events;
  }

  #settleSilentCall(status: 'ok' | 'denied'): AgentEvent[] {
    const index = this.#silentCall;
    this.#silentCall = null;
    return index === null ? [] : this.#end(index, status, '');
  }

  #end(index: number, status: 'ok' | 'failed' | 'denied', output: string): AgentEvent[] {
    if (this.#calls.get(index) !== 'open') return [];
    this.#calls.set(index, 'ended');
    return [{ type: 'tool-result', id: stepId(index), status, output }];
  }

  /** Steps tell their own tokens. The running total adds whatever no step has told, where its start is known. */
  #unmetered({ usage: total, num_turns }: Result): AgentEvent[] {
    const before = this.#counted ?? (num_turns === 1 ? NO_TOKENS : null);
    const told = before && combine(before, this.#turnTokens, (x, y) => x + y);
    this.#turnTokens = NO_TOKENS;
    this.#counted = told && total ? combine(told, total, Math.max) : (told ?? total ?? null);
    return told && total ? this.#usage(combine(total, told, (x, y) => Math.max(0, x - y))) : [];
  }

  #usage(tokens: Tokens): AgentEvent[] {
    if (FIELDS.every((field) => tokens[field] === 0)) return [];
    return [{ type: 'usage', usage: usageOf(tokens), model: this.model }];
  }
}
