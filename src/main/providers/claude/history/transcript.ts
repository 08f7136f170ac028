import type { RunEvent } from '../../../../shared/event.ts';
import { NO_USAGE } from '../../../../shared/usage.ts';
import { asObject, asText, type JsonObject, required } from '../../records/fields.ts';
import type { Line, LineParser } from '../../records/json-lines.ts';
import {
  type About,
  keyed,
  notice,
  type Put,
  TURN_CANCELLED,
  TURN_SUCCEEDED,
  turnFailed,
} from '../../records/reader.ts';
import type { ToolResult } from '../protocol.ts';
import { toolCallEvent, toolChanges, toolResultEvent } from '../tool-events.ts';
import { type Block, blocksOf, CostRecord, Hunks, usageOf } from './records.ts';

export interface State {
  cwd: string;
  session: string;
  titleRank: number;
  lastUsage: string;
  /** The running total by model. */
  costs: Record<string, number>;
  /** A fork's first total includes what its parent spent. */
  costInherited: boolean;
}

/** Record types with their fields, the least preferred first. */
const TITLES = [
  ['summary', 'summary'],
  ['ai-title', 'aiTitle'],
  ['custom-title', 'customTitle'],
] as const;

const INJECTED = /^\s*<(local-command-\w+|system-reminder|ide_\w+|bash-std\w+|user-prompt-submit-hook)>/;
const REJECTED = /^The user doesn't want to (proceed with this tool use|take this action)/;

const tagged = (text: string, tag: string): string | undefined =>
  text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0];

/** Reads the records of one session or sub-agent. */
export class Transcript implements LineParser {
  readonly #identity: About;
  readonly #state: Partial<State>;
  #title: string | undefined;

  constructor(identity: About, state: Partial<State>) {
    this.#identity = identity;
    this.#state = state;
  }

  about(): About {
    const { conversationId, title = this.#title } = this.#identity;
    // Old versions kept a sub-agent beside its session, which only its records name.
    return { conversationId, title, parent: this.#identity.parent ?? this.#state.session, cwd: this.#state.cwd };
  }

  add(record: JsonObject, line: Line): Put[] {
    if (typeof record.cwd === 'string') this.#state.cwd ??= record.cwd;
    const key = (): string => (typeof record.uuid === 'string' ? record.uuid : line.hash());
    switch (record.type) {
      case 'user':
        if (record.agentId === this.#identity.conversationId && typeof record.sessionId === 'string') {
          this.#state.session = record.sessionId;
        }
        return this.#user(record, key(), line.at);
      case 'assistant':
        return this.#assistant(record, key(), line.at);
      case 'attachment': {
        // What the user types during a turn.
        const { type, prompt } = Object(record.attachment) as JsonObject;
        return type === 'queued_command' ? words(blocksOf(prompt), key(), line.at) : [];
      }
      case 'system':
        if (record.subtype !== 'compact_boundary') return [];
        return keyed(key(), line.at, [notice('The conversation was summarized to free up context.')]);
      case 'cost-state':
        return this.#cost(record, line.at);
      default:
        this.#takeTitle(record);
        return [];
    }
  }

  #takeTitle(record: JsonObject): void {
    const rank = TITLES.findIndex(([type]) => type === record.type);
    const title = record[TITLES[rank]?.[1] ?? ''];
    if (typeof title !== 'string' || rank < (this.#state.titleRank ?? 0)) return;
    this.#state.titleRank = rank;
    this.#title = title;
  }

  #user(record: JsonObject, key: string, at: number): Put[] {
    const content = blocksOf(asObject(record.message)?.content);
    const results = content.filter((block) => block?.type === 'tool_result');
    if (results.length > 0) return results.flatMap((result) => toolResult(result, record, key, at));
    return record.isMeta === true || record.isCompactSummary === true ? [] : words(content, key, at);
  }

  #assistant(record: JsonObject, key: string, at: number): Put[] {
    const message = required(asObject(record.message));
    const content = blocksOf(message.content);
    const id = asText(message.id) ?? key;
    const model = asText(message.model);
    if (record.isApiErrorMessage === true) return keyed(key, at, [turnFailed(textOf(content))]);
    // The CLI's own filler, such as "No response requested."
    if (model === '<synthetic>') return [];
    // A fork marks what it has copied.
    if (asText(record.requestSessionId) && !this.#state.costs) this.#state.costInherited = true;

    const entries = content.flatMap((block, index) => this.#block(block, `${key}:${index}`, at));
    const usage = asObject(message.usage);
    if (usage) {
      const used = usageOf(usage, record.costUSD);
      // Each block of a reply is a line that repeats the usage so far, so the last one stands.
      const event: RunEvent = { type: 'usage', usage: used, model };
      const call = `${id}:${asText(record.requestId) ?? ''}`;
      const report = `${call} ${Object.values(used)}`;
      if (report !== this.#state.lastUsage) entries.push({ key: call, at, event, sharedKey: true });
      this.#state.lastUsage = report;
    }
    const answered = message.stop_reason === 'end_turn' && content.some((block) => block?.type === 'text');
    return answered ? [...entries, { key: `${id}:end`, at, event: TURN_SUCCEEDED }] : entries;
  }

  #block(block: Block | undefined, key: string, at: number): Put[] {
    if (block?.type === 'tool_use') {
      const entries: Put[] = [{ key, at, event: toolCallEvent(block) }];
      const changes = toolChanges(block, this.#state.cwd ?? '/');
      if (changes.length > 0)
        entries.push({ key: `${block.id}:diff`, at, event: { type: 'diff', id: block.id, changes } });
      if (block.name === 'ExitPlanMode' && typeof block.input.plan === 'string') {
        entries.push({ key: `${key}:plan`, at, event: { type: 'plan', text: block.input.plan } });
      }
      return entries;
    }
    const text = block && 'text' in block ? block.text : '';
    return text ? [{ key, at, event: { type: block?.type === 'text' ? 'text' : 'reasoning', id: key, text } }] : [];
  }

  #cost(record: JsonObject, at: number): Put[] {
    const totals = Object.entries(CostRecord.parse(record).modelUsage);
    const { costs = {}, costInherited } = this.#state;
    this.#state.costs = Object.fromEntries(totals.map(([model, { costUSD }]) => [model, costUSD]));
    this.#state.costInherited = false;
    if (costInherited) return [];
    return totals.flatMap(([model, { costUSD }]) => {
      const costUsd = costUSD - (costs[model] ?? 0);
      const event: RunEvent = { type: 'usage', usage: { ...NO_USAGE, costUsd }, model };
      return costUsd > 0 ? { key: `cost:${model}:${costUSD}`, at, event } : [];
    });
  }
}

function textOf(content: (Block | undefined)[]): string {
  return content
    .flatMap((block) => {
      if (block?.type === 'text') return INJECTED.test(block.text) ? [] : block.text;
      return block?.type === 'image' || block?.type === 'document' ? `[${block.type}]` : [];
    })
    .join('\n');
}

/** The CLI files much under the user's name that the user never typed. */
function words(content: (Block | undefined)[], key: string, at: number): Put[] {
  const text = textOf(content);
  if (text.trim() === '') return [];
  if (text.startsWith('[Request interrupted by user')) return [{ key, at, event: TURN_CANCELLED }];
  if (/^<(command-name|command-message|bash-input)>/.test(text)) {
    const typed = [tagged(text, 'command-name') ?? '!', tagged(text, 'command-args') ?? tagged(text, 'bash-input')];
    return [{ key, at, event: notice(typed.join(' ').trim()), opensTurn: true }];
  }
  if (!text.startsWith('<task-notification>')) return [{ key, at, event: { type: 'prompt', text } }];
  const [id = '', status, summary = ''] = ['task-id', 'status', 'summary'].map((tag) => tagged(text, tag));
  if (!summary.startsWith('Agent')) return summary ? [{ key, at, event: notice(summary) }] : [];
  const state = status === 'completed' ? 'succeeded' : status === 'failed' ? 'failed' : 'cancelled';
  return [{ key, at, event: { type: 'sub-agent', id, state } }];
}

function toolResult(result: ToolResult, record: JsonObject, key: string, at: number): Put[] {
  const { tool_use_id: id, content } = result;
  const details = asObject(record.toolUseResult) ?? {};
  const rejected =
    asObject(record.permissionDecision)?.decision === 'reject' ||
    typeof record.toolDenialKind === 'string' ||
    (typeof content === 'string' && REJECTED.test(content));
  const events: RunEvent[] = [toolResultEvent(result, rejected)];
  const agentId = asText(details.agentId);
  if (agentId) {
    const state = details.status === 'completed' ? 'succeeded' : 'running';
    events.push({ type: 'sub-agent', id: agentId, state, name: asText(details.description) });
  }
  const entries = keyed(`${key}:${id}`, at, events);
  const path = asText(details.filePath);
  const hunks = path ? Hunks.safeParse(details.structuredPatch).data : undefined;
  if (!path || !hunks?.length) return entries;
  // Unlike the call, the result knows the line numbers and the text around them.
  const diff = hunks
    .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
    .join('\n');
  const kind = details.type === 'create' ? 'add' : 'update';
  const event: RunEvent = { type: 'diff', id, changes: [{ path, kind, diff }] };
  return [{ key: `${id}:diff`, at, event }, ...entries];
}
