import { z } from 'zod';
import type { RunEvent } from '../../../../shared/event.ts';
import type { SubAgentState } from '../../../../shared/run.ts';
import { lenient } from '../../acp/protocol.ts';
import { asNumber, asObject, asText, type JsonObject, required } from '../../records/fields.ts';
import { notice } from '../../records/reader.ts';
import { describeTool, ToolItem, toFileChange, toolResult } from '../items.ts';

const text = lenient(z.string());
const Changes = z.record(
  z.string(),
  z.object({ type: z.enum(['add', 'update', 'delete']), content: text, unified_diff: text, move_path: text }),
);

const ACTIVITIES = new Map<unknown, SubAgentState>([
  ['started', 'running'],
  ['completed', 'succeeded'],
  ['interrupted', 'cancelled'],
]);
const SHELL_FLAG = /^(-l?c|-Command)$/;
const IDE_REQUEST = /^## My request(?: for Codex)?:\s*/m;

export const COMPACTED: RunEvent = notice('Codex compacted the conversation.');

/** The text of each part of a message. */
export function partsOf(content: unknown): string[] {
  if (!Array.isArray(content)) throw new Error('A message has no content.');
  return content.flatMap((part) => {
    const { type, text } = required(asObject(part));
    return asText(text) ?? (/image/i.test(asText(type) ?? '') ? '[image]' : []);
  });
}

function asTexts(value: unknown): string[] | undefined {
  return Array.isArray(value) && value.every((each) => typeof each === 'string') ? value : undefined;
}

/** An IDE puts its own context before the user's words. */
export function promptEvents(text: string): RunEvent[] {
  const request = text.startsWith('# ') ? IDE_REQUEST.exec(text) : null;
  const typed = request ? text.slice(request.index + request[0].length) : text;
  return typed.trim() ? [{ type: 'prompt', text: typed }] : [];
}

export function proseEvents(type: 'text' | 'reasoning', id: string, text: string): RunEvent[] {
  return text ? [{ type, id, text }] : [];
}

/** A rollout has a command as its arguments, where the protocol has a line of shell. */
export function scriptOf(command: unknown): string {
  if (typeof command === 'string') return command;
  const words = required(asTexts(command));
  const script = words.length === 3 && SHELL_FLAG.test(words[1] ?? '') ? words[2] : undefined;
  return script ?? words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(' ');
}

export function patchItem(id: string, changes: unknown, status: unknown): ToolItem {
  const list = Object.entries(Changes.parse(changes)).map(([path, change]) => ({
    path,
    kind: { type: change.type, move_path: change.move_path },
    diff: change.unified_diff ?? change.content ?? '',
  }));
  return { type: 'fileChange', id, status: String(status ?? 'completed'), changes: list };
}

export function toolEvents(item: ToolItem): RunEvent[] {
  const { id } = item;
  const diff: RunEvent[] =
    item.type === 'fileChange' ? [{ type: 'diff', id, changes: item.changes.map(toFileChange) }] : [];
  return [{ type: 'tool-call', id, ...describeTool(item) }, ...diff, toolResult(item, false)];
}

/** A finished item of a paginated rollout, which spells the protocol's items in another way. */
export function itemEvents(item: JsonObject, id: string): RunEvent[] {
  const tool = (type: string, fields: object = {}): RunEvent[] =>
    toolEvents(ToolItem.parse({ ...item, ...fields, id, type }));
  switch (item.type) {
    case 'UserMessage':
      return promptEvents(partsOf(item.content).join('\n'));
    case 'AgentMessage':
      return proseEvents('text', id, partsOf(item.content).join(''));
    case 'Reasoning': {
      const summary = asTexts(item.summary_text);
      return proseEvents('reasoning', id, (summary?.length ? summary : (asTexts(item.raw_content) ?? [])).join('\n\n'));
    }
    case 'Plan':
      return [{ type: 'plan', text: required(asText(item.text)) }];
    case 'CommandExecution':
      return toolEvents({
        type: 'commandExecution',
        id,
        command: scriptOf(item.command),
        status: required(asText(item.status)),
        aggregatedOutput: required(asText(item.aggregated_output ?? '')),
        exitCode: asNumber(item.exit_code),
      });
    case 'FileChange':
      return toolEvents(patchItem(id, item.changes, item.status));
    case 'McpToolCall':
      return tool('mcpToolCall');
    case 'CollabAgentToolCall':
      return tool('collabAgentToolCall', { receiverThreadIds: [] });
    case 'WebSearch':
      return tool('webSearch', { query: item.query ?? '' });
    case 'ImageView':
      return tool('imageView');
    case 'SubAgentActivity': {
      const state = ACTIVITIES.get(item.kind);
      const name = asText(item.agent_path)?.split('/').at(-1);
      return state ? [{ type: 'sub-agent', id: required(asText(item.agent_thread_id)), state, name }] : [];
    }
    case 'ContextCompaction':
      return [COMPACTED];
    default:
      return [];
  }
}
