import { resolve } from 'node:path';
import { z } from 'zod';
import type { FileChange } from '../../../../shared/approval.ts';
import type { RunEvent, ToolKind } from '../../../../shared/event.ts';
import { lenient } from '../../acp/protocol.ts';
import { describeChange } from '../../file-change.ts';
import { keyed, notice, type Put, TURN_CANCELLED, TURN_SUCCEEDED, turnFailed } from '../../records/reader.ts';
import { readTool } from '../tools.ts';

const text = lenient(z.string());
const count = z.number().nonnegative().catch(0);
const Fields = z.record(z.string(), z.unknown()).catch({});

export const Message = z.object({
  role: z.string(),
  modelID: text,
  finish: text,
  cost: count,
  time: lenient(z.object({ completed: lenient(z.number()) })),
  tokens: lenient(
    z.object({
      input: count,
      output: count,
      reasoning: count,
      cache: z.object({ read: count, write: count }).catch({ read: 0, write: 0 }),
    }),
  ),
  error: lenient(z.object({ name: z.string(), data: lenient(z.object({ message: text })) })),
});
export type Message = z.infer<typeof Message>;

const Part = z.looseObject({ type: z.string(), text, synthetic: lenient(z.boolean()) });
const ToolPart = z.object({
  tool: z.string(),
  callID: z.string(),
  state: z.object({ status: z.string(), input: Fields, metadata: Fields, output: text, error: text }),
});
type ToolPart = z.infer<typeof ToolPart>;

/** Each tool's kind, and the field of its input that names the call. */
const TOOLS = new Map<string, [ToolKind, string]>([
  ['bash', ['run', 'command']],
  ['read', ['read', 'filePath']],
  ['list', ['read', 'path']],
  ['write', ['edit', 'filePath']],
  ['edit', ['edit', 'filePath']],
  ['apply_patch', ['edit', '']],
  ['glob', ['search', 'pattern']],
  ['grep', ['search', 'pattern']],
  ['websearch', ['search', 'query']],
  ['webfetch', ['fetch', 'url']],
  ['task', ['agent', 'description']],
]);

export function partEntries(id: string, data: unknown, message: Message, at: number, cwd: string): Put[] {
  const part = Part.parse(data);
  if (part.type === 'tool') return toolEntries(id, ToolPart.parse(part), at, cwd);
  if (part.type === 'compaction') return keyed(id, at, [notice('OpenCode compacted the conversation.')]);
  if (!part.text || part.synthetic || (part.type !== 'text' && part.type !== 'reasoning')) return [];
  const { type, text } = part;
  return keyed(id, at, [message.role === 'user' ? { type: 'prompt', text } : { type, id, text }]);
}

function toolEntries(key: string, { tool, callID: id, state }: ToolPart, at: number, cwd: string): Put[] {
  if (state.status === 'pending') return [];
  const [kind = 'tool', field = ''] = TOOLS.get(tool) ?? [];
  const named = text.parse(state.input[field]);
  const output = state.error ?? state.output ?? '';
  const failed = state.status === 'error';
  // The adapter knows these from the protocol, which carries the same fields under other names.
  const reading = readTool({
    toolCallId: id,
    kind: kind === 'edit' ? 'edit' : 'other',
    status: failed ? 'failed' : 'completed',
    rawInput: { ...state.input, ...state.metadata, filepath: named && resolve(cwd, named) },
    rawOutput: { metadata: state.metadata },
    content: [{ type: 'content', content: { type: 'text', text: output } }],
  });
  const changes = reading.changes?.length
    ? reading.changes
    : kind === 'edit' && named
      ? intended(state, resolve(cwd, named))
      : [];
  const title = named ?? (changes.map(({ path }) => path).join(', ') || tool);

  const entries: Put[] = [];
  const put = (name: string, event: RunEvent): void => void entries.push({ key: `${key}:${name}`, at, event });
  put('call', { type: 'tool-call', id, kind, title });
  if (changes.length > 0) put('diff', { type: 'diff', id, changes });
  if (!failed && state.status !== 'completed') return entries;
  const { exitCode } = reading;
  const denied = reading.denied || (failed && output.startsWith('The user rejected permission'));
  put('result', {
    type: 'tool-result',
    id,
    status: denied ? 'denied' : failed || exitCode ? 'failed' : 'ok',
    output,
    exitCode,
  });
  const child = kind === 'agent' ? text.parse(state.metadata.sessionId) : undefined;
  if (child) put('agent', { type: 'sub-agent', id: child, state: failed ? 'failed' : 'succeeded', name: title });
  return entries;
}

/** What the call's own arguments say, where OpenCode kept no diff. */
function intended({ input, metadata }: ToolPart['state'], path: string): FileChange[] {
  const before = text.parse(input.oldString) ?? (metadata.exists ? '' : null);
  return [describeChange(path, before, text.parse(input.newString ?? input.content) ?? '')];
}

/** OpenCode counts the cache apart from input and reasoning apart from output, and prices an unknown model at 0. */
export function endEntries(id: string, { tokens, cost, modelID: model, error, finish }: Message, at: number): Put[] {
  const entries: Put[] = [];
  const inputTokens = tokens ? tokens.input + tokens.cache.read + tokens.cache.write : 0;
  if (tokens && inputTokens + tokens.output > 0) {
    const usage = {
      inputTokens,
      outputTokens: tokens.output + tokens.reasoning,
      cachedTokens: tokens.cache.read,
      reasoningTokens: tokens.reasoning,
      costUsd: cost || null,
    };
    entries.push({ key: `${id}:usage`, at, event: { type: 'usage', usage, model } });
  }
  const failure =
    error && (error.name === 'MessageAbortedError' ? TURN_CANCELLED : turnFailed(error.data?.message ?? error.name));
  const event = failure ?? (finish === 'stop' ? TURN_SUCCEEDED : undefined);
  return event ? [...entries, { key: `${id}:end`, at, event }] : entries;
}
