import { z } from 'zod';
import type { RunEvent } from '../../../../shared/event.ts';
import { lenient } from '../../acp/protocol.ts';
import type { JsonObject } from '../../records/fields.ts';
import type { Line, LineParser } from '../../records/json-lines.ts';
import { type About, type Entry, keyed, type Put, TURN_SUCCEEDED, turnFailed } from '../../records/reader.ts';
import { callEvents, Response, resultEvent, ToolCall } from './tools.ts';

export interface State {
  id: string;
  lastMessage: string;
  /** The message of each call that has no result yet. */
  openCalls: Record<string, string>;
}

const text = lenient(z.string());
const count = z.number().nonnegative().catch(0);
const Content = z.preprocess(
  (content) => [content ?? []].flat().map((part) => (typeof part === 'string' ? { text: part } : part)),
  z.array(z.object({ text, thought: lenient(z.boolean()), functionResponse: lenient(Response) })),
);
const Message = z.object({
  id: z.string(),
  type: z.string(),
  timestamp: text,
  content: Content,
  /** What the user typed, where `content` also holds the files that it named. */
  displayContent: Content,
  model: text,
  thoughts: z.array(z.object({ subject: text, description: text })).catch([]),
  toolCalls: z.array(lenient(ToolCall)).catch([]),
  tokens: lenient(z.object({ input: count, output: count, cached: count, thoughts: count })),
});
type Message = z.infer<typeof Message>;
const Patch = z.object({
  updates: z.array(z.object({ id: z.string(), content: Content })).catch([]),
  removeIds: z.array(z.string()).catch([]),
});
const Metadata = z.object({ sessionId: text, summary: text, messages: z.array(z.unknown()).catch([]) });

const INJECTED = /^\s*(<(session_context|state_snapshot|hook_context)>|System: )/;
/** How Belay gives this CLI a role. */
const INSTRUCTIONS = /^<instructions>\n.*?\n<\/instructions>\n\n/s;

function textOf(content: Message['content']): string {
  return content.map((part) => (part.thought || INJECTED.test(part.text ?? '') ? '' : (part.text ?? ''))).join('');
}

/** Reads a chat, in which a later line can replace, amend or take back an earlier one. */
export class ChangeLog implements LineParser {
  readonly #state: Partial<State>;
  readonly #place: Pick<About, 'cwd' | 'parent'>;
  #title: string | undefined;

  constructor(state: Partial<State>, place: Pick<About, 'cwd' | 'parent'>) {
    this.#state = state;
    this.#place = place;
  }

  about(): About | null {
    return this.#state.id === undefined ? null : { conversationId: this.#state.id, title: this.#title, ...this.#place };
  }

  add(record: JsonObject, { at }: Pick<Line, 'at'>): Entry[] {
    if (typeof record.$rewindTo === 'string') return [{ drop: `${record.$rewindTo}:`, onward: true }];
    if (record.$patch) return this.#patch(Patch.parse(record.$patch), at);
    if (record.id !== undefined) return this.#message(Message.parse(record), at);
    const { sessionId, summary, messages } = Metadata.parse(record.$set ?? record);
    this.#state.id ??= sessionId;
    this.#title = summary ?? this.#title;
    return messages.flatMap((each) => {
      const message = Message.safeParse(each).data;
      return message ? this.#message(message, at) : [];
    });
  }

  #patch({ updates, removeIds }: z.infer<typeof Patch>, at: number): Entry[] {
    const amended = updates.flatMap(({ id, content }): Put[] => {
      const text = textOf(content);
      return text ? [{ key: `${id}:text`, at, event: { type: 'text', id, text }, amends: true }] : [];
    });
    // Removing the latest message takes back a prompt. Removing only older ones is compaction, and those did happen.
    const takenBack = removeIds.includes(this.#state.lastMessage ?? '') ? removeIds : [];
    return [...amended, ...takenBack.map((id) => ({ drop: `${id}:` }))];
  }

  #message(message: Message, lineAt: number): Entry[] {
    const at = Date.parse(message.timestamp ?? '') || lineAt;
    const key = `${message.id}:said`;
    this.#state.lastMessage = message.id;
    if (message.type === 'gemini') return this.#reply(message, at);
    const text = (textOf(message.displayContent) || textOf(message.content)).replace(INSTRUCTIONS, '');
    if (message.type !== 'user') {
      const level = message.type === 'warning' ? 'warning' : 'info';
      const event: RunEvent = message.type === 'error' ? turnFailed(text) : { type: 'notice', level, text };
      return text ? [{ key, at, event }] : [];
    }
    const responses = message.content.flatMap((part) => part.functionResponse ?? []);
    if (responses.length === 0) return text.trim() ? [{ key, at, event: { type: 'prompt', text } }] : [];
    // A call that was refused stays "scheduled", and only the reply to the model tells of it.
    return responses.flatMap(({ id = '', response }) => {
      const caller = this.#state.openCalls?.[id];
      return caller ? { key: `${caller}:${id}:result`, at, event: resultEvent(id, { response }) } : [];
    });
  }

  #reply({ id, content, thoughts, toolCalls, tokens, model }: Message, at: number): Entry[] {
    const entries: Entry[] = [];
    const put = (name: string, event: RunEvent): void => void entries.push({ key: `${id}:${name}`, at, event });
    const thought = thoughts.map(({ subject, description }) => [subject, description].filter(Boolean).join('\n'));
    if (thought.length > 0) put('thought', { type: 'reasoning', id: `${id}:thought`, text: thought.join('\n\n') });
    const text = textOf(content);
    if (text) put('text', { type: 'text', id, text });
    if (tokens) {
      const { input: inputTokens, cached: cachedTokens, thoughts: reasoningTokens } = tokens;
      const outputTokens = tokens.output + reasoningTokens;
      put('usage', {
        type: 'usage',
        model,
        usage: { inputTokens, outputTokens, cachedTokens, reasoningTokens, costUsd: null },
      });
    }
    // A reply is first written without its calls.
    if (toolCalls.length > 0) entries.push({ drop: `${id}:end` });
    else if (text) put('end', TURN_SUCCEEDED);

    const openCalls: Record<string, string> = {};
    for (const call of toolCalls.filter((each) => each !== undefined)) {
      entries.push(...keyed(`${id}:${call.id}`, at, callEvents(call, this.#place.cwd ?? '/')));
      const response = call.result?.find((part) => part.functionResponse)?.functionResponse;
      const ended = response || ['success', 'error', 'cancelled'].includes(call.status ?? '');
      if (ended) put(`${call.id}:result`, resultEvent(call.id, response ?? {}, call.status));
      else openCalls[call.id] = id;
    }
    this.#state.openCalls = openCalls;
    return entries;
  }
}
