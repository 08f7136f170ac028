import { z } from 'zod';
import type { RunEvent } from '../../../../shared/event.ts';
import { lenient } from '../../acp/protocol.ts';
import type { JsonObject } from '../../records/fields.ts';
import type { Line, LineParser } from '../../records/json-lines.ts';
import { type About, keyed, notice, type Put, parseJson, TURN_SUCCEEDED, turnFailed } from '../../records/reader.ts';
import { usageOf } from '../stream-protocol.ts';
import { kindOf, statedChanges, type Tool, titleOf } from '../tools.ts';

export interface State {
  /** Results name no call; they come in the order of the calls. */
  openCalls: string[];
  /** The step of the latest result, which may be written again, and its call. */
  answered: { step: number; id: string };
}

const text = lenient(z.string());
const count = z.number().nonnegative().catch(0);
const Row = z.object({
  step_index: z.number(),
  type: z.string(),
  source: text,
  status: text,
  content: z.string().catch(''),
  error: text,
  thinking: text,
  model: text,
  input_tokens: count,
  output_tokens: count,
  cache_read_tokens: count,
  thinking_tokens: count,
  tool_calls: z.array(z.object({ name: z.string(), args: z.record(z.string(), z.unknown()).catch({}) })).catch([]),
});
type Row = z.infer<typeof Row>;

/** Reads a transcript, which has one step a line. */
export class Steps implements LineParser {
  readonly #about: About;
  readonly #state: Partial<State>;
  readonly #abridged: boolean;

  constructor(about: About, state: Partial<State>, abridged: boolean) {
    this.#about = about;
    this.#state = state;
    this.#abridged = abridged;
  }

  about(): About {
    return this.#about;
  }

  add(record: JsonObject, { at }: Pick<Line, 'at'>): Put[] {
    const row = Row.parse(record);
    // Compaction rewrites the file, and may number its steps anew.
    const key = `${row.step_index}.${at}`;
    return keyed(key, at, this.#events(row, key));
  }

  #events(row: Row, key: string): RunEvent[] {
    switch (row.type) {
      case 'USER_INPUT': {
        const text = /^<USER_REQUEST>\n?(.*?)\n?(?:<\/USER_REQUEST>|$)/s.exec(row.content)?.[1] ?? row.content;
        return [{ type: 'prompt', text }];
      }
      case 'PLANNER_RESPONSE':
        return this.#response(row, key);
      case 'SYSTEM_MESSAGE': {
        const id = /Subagent (\S+) has gone idle/.exec(row.content)?.[1];
        return id ? [{ type: 'sub-agent', id, state: 'succeeded' }] : [];
      }
      case 'CHECKPOINT':
        return [notice('Antigravity summarized the conversation.')];
      case 'ERROR_MESSAGE':
        return [turnFailed(row.error ?? row.content)];
      default:
        // `GENERIC`, or in old versions a type for each tool.
        return row.source === 'MODEL' ? this.#result(row, key) : [];
    }
  }

  #response(row: Row, key: string): RunEvent[] {
    const events: RunEvent[] = [];
    if (row.thinking) events.push({ type: 'reasoning', id: `${key}:thinking`, text: row.thinking });
    if (row.content) events.push({ type: 'text', id: key, text: row.content });
    this.#state.openCalls = row.tool_calls.map((_, index) => `${key}:${index}`);
    events.push(...row.tool_calls.flatMap((call, index) => this.#call(call, `${key}:${index}`)));
    if (row.input_tokens + row.output_tokens > 0) {
      events.push({ type: 'usage', usage: usageOf(row), model: row.model });
    }
    const answered = row.content && row.tool_calls.length === 0 && row.status === 'DONE';
    return answered ? [...events, TURN_SUCCEEDED] : events;
  }

  #call({ name, args }: Tool, id: string): RunEvent[] {
    const tool = { name, args: this.#abridged ? decoded(args) : args };
    const call: RunEvent = { type: 'tool-call', id, kind: kindOf(tool), title: titleOf(tool) };
    const changes = statedChanges(tool, this.#about.cwd ?? '/');
    return changes ? [call, { type: 'diff', id, changes }] : [call];
  }

  #result({ step_index: step, type, status, content, error }: Row, key: string): RunEvent[] {
    const { answered, openCalls } = this.#state;
    const id = (answered?.step === step ? answered.id : openCalls?.shift()) ?? key;
    this.#state.answered = { step, id };
    const output = error ?? content.replace(/^((Created|Completed) At: .*\n)+/, '');
    const events: RunEvent[] = id === key ? [{ type: 'tool-call', id, kind: 'tool', title: type.toLowerCase() }] : [];
    if (status === 'RUNNING') return [...events, { type: 'tool-output', id, text: output }];
    events.push({ type: 'tool-result', id, status: status === 'ERROR' ? 'failed' : 'ok', output });
    if (!output.startsWith('Created the following subagent')) return events;
    const children = output.matchAll(/"conversationId":\s*"([\w-]+)"/g);
    return [
      ...events,
      ...children.map(([, child = '']): RunEvent => ({ type: 'sub-agent', id: child, state: 'running' })),
    ];
  }
}

/** The abridged transcript has each argument as JSON once more. */
function decoded(args: Tool['args']): Tool['args'] {
  const decode = (value: unknown): unknown =>
    typeof value === 'string' && value.startsWith('"') ? (parseJson(value) ?? value.slice(1)) : value;
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, decode(value)]));
}
