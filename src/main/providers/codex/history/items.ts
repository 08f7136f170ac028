import type { RunEvent } from '../../../../shared/event.ts';
import type { SubAgentState } from '../../../../shared/run.ts';
import type { JsonObject } from '../../records/fields.ts';
import { notice } from '../../records/reader.ts';
import { describeTool, ToolItem, toFileChange, toolResult } from '../items.ts';
import { type Patch, readItem } from './records.ts';

const ACTIVITIES = new Map<unknown, SubAgentState>([
  ['started', 'running'],
  ['completed', 'succeeded'],
  ['interrupted', 'cancelled'],
]);
const SHELL_FLAG = /^(-l?c|-Command)$/;
const IDE_REQUEST = /^## My request(?: for Codex)?:\s*/m;

export const COMPACTED: RunEvent = notice('Codex compacted the conversation.');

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
export function scriptOf(words: string | string[]): string {
  if (typeof words === 'string') return words;
  const script = words.length === 3 && SHELL_FLAG.test(words[1] ?? '') ? words[2] : undefined;
  return script ?? words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(' ');
}

export function patchItem(id: string, { changes, status = 'completed' }: Patch): ToolItem {
  const list = Object.entries(changes).map(([path, change]) => ({
    path,
    kind: { type: change.type, move_path: change.move_path },
    diff: change.unified_diff ?? change.content ?? '',
  }));
  return { type: 'fileChange', id, status, changes: list };
}

export function toolEvents(item: ToolItem): RunEvent[] {
  const { id } = item;
  const diff: RunEvent[] =
    item.type === 'fileChange' ? [{ type: 'diff', id, changes: item.changes.map(toFileChange) }] : [];
  return [{ type: 'tool-call', id, ...describeTool(item) }, ...diff, toolResult(item, false)];
}

/** A finished item of a paginated rollout, which spells the protocol's items in another way. */
export function itemEvents(raw: JsonObject, key: string): RunEvent[] {
  const item = readItem(raw);
  const id = item?.id ?? key;
  const tool = (type: string, fields: object = {}): RunEvent[] =>
    toolEvents(ToolItem.parse({ ...raw, ...fields, id, type }));
  switch (item?.type) {
    case 'UserMessage':
      return promptEvents(item.content.join('\n'));
    case 'AgentMessage':
      return proseEvents('text', id, item.content.join(''));
    case 'Reasoning': {
      const summary = item.summary_text;
      return proseEvents('reasoning', id, (summary?.length ? summary : (item.raw_content ?? [])).join('\n\n'));
    }
    case 'Plan':
      return [{ type: 'plan', text: item.text }];
    case 'CommandExecution':
      return toolEvents({
        type: 'commandExecution',
        id,
        command: scriptOf(item.command),
        status: item.status,
        aggregatedOutput: item.aggregated_output ?? '',
        exitCode: item.exit_code,
      });
    case 'FileChange':
      return toolEvents(patchItem(id, item));
    case 'McpToolCall':
      return tool('mcpToolCall');
    case 'CollabAgentToolCall':
      return tool('collabAgentToolCall', { receiverThreadIds: [] });
    case 'WebSearch':
      return tool('webSearch', { query: raw.query ?? '' });
    case 'ImageView':
      return tool('imageView');
    case 'SubAgentActivity': {
      const state = ACTIVITIES.get(item.kind);
      const name = item.agent_path?.split('/').at(-1);
      return state ? [{ type: 'sub-agent', id: item.agent_thread_id, state, name }] : [];
    }
    case 'ContextCompaction':
      return [COMPACTED];
    default:
      return [];
  }
}
