import type { RunEvent } from '../../../../shared/event.ts';
import type { JsonObject } from '../../records/fields.ts';
import type { Line, LineParser, Unused } from '../../records/json-lines.ts';
import {
  type About,
  type Entry,
  keyed,
  notice,
  type Put,
  TURN_CANCELLED,
  TURN_SUCCEEDED,
  turnFailed,
} from '../../records/reader.ts';
import { COMPACTED, itemEvents, patchItem, promptEvents, proseEvents, toolEvents } from './items.ts';
import { callEvents, resultEvent } from './legacy-calls.ts';
import {
  type Meta,
  readBareMessage,
  readCall,
  readEnvelope,
  readEvent,
  type TokenCount,
  type Tokens,
} from './records.ts';

export interface State {
  id: string;
  parent: string;
  cwd: string;
  model: string;
  /** Which records tell the story. Each format also holds repeats of them. */
  format: 'items' | 'events' | 'bare';
  turn: string;
  turnFailed: boolean;
  messages: number;
  /** Whether the next entry is the first of its turn. */
  opening: boolean;
  /** The thread's running totals. */
  total: Tokens;
  /** A fork starts out with its parent's totals, until its own first model call. */
  inheritsTotal: boolean;
}

const INJECTED =
  /^(# AGENTS\.md instructions|<(environment_context|user_instructions|turn_aborted|subagent_notification)>)/;
const UUID_LENGTH = 36;

/** A paginated rollout repeats each item as the model saw it. These lines are often its longest. */
export const MODEL_COPIES: Unused = {
  head: /^\{"timestamp":"[^"]*","ordinal":\d+,"type":"response_item","payload":/,
  opening: Buffer.from('{"timestamp":'),
};

/** Reads one thread's rollout, in any of its three formats. */
export class Rollout implements LineParser {
  readonly #state: Partial<State>;
  readonly #fileId: string | undefined;
  #title: string | undefined;

  constructor(state: Partial<State>, fileId: string | undefined, title: string | undefined) {
    this.#state = state;
    this.#fileId = fileId;
    this.#title = title;
  }

  about(): About | null {
    const { id = this.#fileId, parent, cwd } = this.#state;
    return id === undefined ? null : { conversationId: id, parent, cwd, title: this.#title };
  }

  add(record: JsonObject, line: Line): Entry[] {
    const entries = this.#entries(record, line);
    const [first] = entries;
    if (first && 'event' in first && this.#state.opening) {
      first.opensTurn = true;
      this.#state.opening = false;
    }
    return entries;
  }

  #entries(raw: JsonObject, line: Line): Entry[] {
    const state = this.#state;
    if (raw.payload === undefined) return this.#bare(raw, line);
    const record = readEnvelope(raw);
    switch (record?.type) {
      case 'session_meta':
        // An old fork goes on with a copy of its parent's.
        return state.id ? [] : this.#meta(record.payload, line);
      case 'turn_context':
        state.model = record.payload.model ?? state.model;
        state.cwd ??= record.payload.cwd;
        return [];
      case 'token_usage_record':
        state.inheritsTotal = false;
        return [];
      case 'event_msg':
        return this.#event(record.payload, record.ordinal !== undefined, line);
      case 'response_item':
        return state.format === 'items' || record.ordinal !== undefined ? [] : this.#call(record.payload, line);
      case 'compacted':
        return state.format === 'items' ? [] : keyed(line.hash(), line.at, [COMPACTED]);
      default:
        return [];
    }
  }

  #meta(meta: Meta, line: Line): Put[] {
    const spawn = meta.source?.subagent.thread_spawn ?? meta;
    const format = meta.history_mode === 'paginated' ? 'items' : 'events';
    const inheritsTotal = Boolean(meta.history_base);
    Object.assign(this.#state, { id: meta.id, cwd: meta.cwd, parent: spawn.parent_thread_id, format, inheritsTotal });
    this.#title ??= spawn.agent_path?.split('/').at(-1) ?? spawn.agent_nickname;
    if (!meta.forked_from_id || spawn.parent_thread_id) return [];
    const where = inheritsTotal ? ', which holds the earlier turns' : '';
    return keyed('fork', line.at, [notice(`Forked from conversation ${meta.forked_from_id}${where}.`)]);
  }

  #event(raw: JsonObject, numbered: boolean, line: Line): Put[] {
    const state = this.#state;
    const put = (events: (id: string) => RunEvent[], key = line.hash()): Put[] => keyed(key, line.at, events(key));
    const payload = readEvent(raw);
    switch (payload?.type) {
      case 'task_started':
        Object.assign(state, { turn: payload.turn_id, opening: true, turnFailed: false });
        return [];
      case 'item_completed': {
        const { item } = payload;
        // A legacy rollout has a few items, and events for all the rest.
        if (state.format === 'events' && !numbered && item.type !== 'Plan') return [];
        if (item.type !== 'UserMessage') state.inheritsTotal = false;
        return put((id) => itemEvents(item, id));
      }
      case 'user_message':
        state.turnFailed = false;
        return put(() => promptEvents(payload.message));
      case 'agent_message':
        return put((id) => proseEvents('text', id, payload.message));
      case 'agent_reasoning':
        return put((id) => proseEvents('reasoning', id, payload.text));
      case 'patch_apply_end': {
        // Replaces what the model's call said with what was applied. The call's output follows.
        const patch = patchItem(payload.call_id, payload);
        return put(() => toolEvents(patch).slice(0, 2), patch.id);
      }
      case 'token_count':
        return payload.info ? this.#usage(payload.info, line) : [];
      case 'error':
        state.turnFailed = true;
        return put(() => [turnFailed(payload.message)]);
      case 'task_complete': {
        if (state.turnFailed) return [];
        const error = payload.error && (payload.error.message ?? 'The turn failed.');
        return put(() => [typeof error === 'string' ? turnFailed(error) : TURN_SUCCEEDED]);
      }
      case 'turn_aborted':
        return put(() => [TURN_CANCELLED]);
      case 'thread_rolled_back':
        return put(() => [notice(`Codex went back ${payload.num_turns} turn(s), and goes on from there.`)]);
      default:
        return [];
    }
  }

  #call(raw: JsonObject, line: Line): Entry[] {
    const item = readCall(raw);
    const id = item?.call_id;
    if (!item || id === undefined) return [];
    if (!('output' in item)) return keyed(id, line.at, callEvents(item, id, this.#state.cwd ?? '/'));
    const key = `${id}:result`;
    // A plan is shown as itself and not as a call. An earlier version stored this result.
    return [item.output === 'Plan updated' ? { drop: key } : { key, at: line.at, event: resultEvent(item.output, id) }];
  }

  /** Before September 2025 there was a header, and then the model's items with no envelope, id or time. */
  #bare(raw: JsonObject, line: Line): Entry[] {
    const state = this.#state;
    if (raw.type === undefined && typeof raw.id === 'string') {
      state.id ??= raw.id;
      state.format ??= 'bare';
    }
    const record = readBareMessage(raw);
    if (!record) return this.#call(raw, line);
    // The same words can come twice.
    state.messages = (state.messages ?? 0) + 1;
    const key = `${state.messages}.${line.hash()}`;
    if (record.type === 'reasoning') {
      return keyed(key, line.at, proseEvents('reasoning', key, (record.summary ?? []).join('\n\n')));
    }
    const parts = record.content;
    if (record.role === 'assistant') return keyed(key, line.at, proseEvents('text', key, parts.join('')));
    if (record.role !== 'user') return [];
    const context = parts.find((part) => part.startsWith('<environment_context>')) ?? '';
    state.cwd ??= /(?:<cwd>|Current working directory: )([^<\n]+)/.exec(context)?.[1];
    return keyed(key, line.at, promptEvents(parts.filter((part) => !INJECTED.test(part)).join('\n')));
  }

  /** Codex repeats a count whenever its rate limits change. */
  #usage(info: TokenCount, line: Line): Put[] {
    const total = info.total_token_usage ?? undefined;
    const last = info.last_token_usage;
    const { total: before, turn = '', model, inheritsTotal } = this.#state;
    const sum = (tokens: Tokens | undefined): number => (tokens ? tokens.input_tokens + tokens.output_tokens : 0);
    this.#state.total = total ?? before;
    if (inheritsTotal || (total && sum(total) === sum(before))) return [];
    const used = (field: keyof Tokens): number =>
      last?.[field] ?? Math.max(0, (total?.[field] ?? 0) - (before?.[field] ?? 0));
    const usage = {
      inputTokens: used('input_tokens'),
      outputTokens: used('output_tokens'),
      cachedTokens: used('cached_input_tokens'),
      reasoningTokens: used('reasoning_output_tokens'),
      costUsd: null,
    };
    const sharedKey = total !== undefined && turn.length === UUID_LENGTH;
    const key = sharedKey ? `${turn}:${sum(total)}` : line.hash();
    return [{ key, at: line.at, event: { type: 'usage', usage, model }, sharedKey }];
  }
}
