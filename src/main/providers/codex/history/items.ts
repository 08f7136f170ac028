import { z } from 'zod';
import type { RunEvent } from '../../../../shared/event.ts';
import type { SubAgentState } from '../../../../shared/run.ts';
import { lenient } from '../../acp/protocol.ts';
import type { JsonObject } from '../../records/json-lines.ts';
import { notice } from '../../records/reader.ts';
import { describeTool, ToolItem, toFileChange, toolResult } from '../items.ts';

const text = z.compile(lenient(z.string()));
const Texts = z.compile(z.array(z.string()).catch([]));
const Parts = z.compile(z.array(z.object({ type: z.string().catch('text'), text })));
const Changes = z.record(
  z.string(),
  z.object({ type: z.enum(['add', 'update', 'delete']), content: text, unified_diff: text, move_path: text }),
);
const Command = z.compile(z.union([z.string(), z.array(z.string())]));
const Tool = z.compile(ToolItem);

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
  return Parts.parse(content).flatMap((part) => part.text ?? (/image/i.test(part.type) ? '[image]' : []));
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
  const words = Command.parse(command);
  if (typeof words === 'string') return words;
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
    toolEvents(Tool.parse({ ...item, ...fields, id, type }));
  switch (item.type) {
    case 'UserMessage':
      return promptEvents(partsOf(item.content).join('\n'));
    case 'AgentMessage':
      return proseEvents('text', id, partsOf(item.content).join(''));
    case 'Reasoning': {
      const summary = Texts.parse(item.summary_text);
      return proseEvents('reasoning', id, (summary.length > 0 ? summary : Texts.parse(item.raw_content)).join('\n\n'));
    }
    case 'Plan':
      return [{ type: 'plan', text: z.string().parse(item.text) }];
    case 'CommandExecution': {
      const { command, aggregated_output: aggregatedOutput, exit_code: exitCode } = item;
      return tool('commandExecution', { command: scriptOf(command), aggregatedOutput, exitCode });
    }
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
      const name = text.parse(item.agent_path)?.split('/').at(-1);
      return state ? [{ type: 'sub-agent', id: z.string().parse(item.agent_thread_id), state, name }] : [];
    }
    case 'ContextCompaction':
      return [COMPACTED];
    default:
      return [];
  }
}
