import type { RunEvent } from '../../../../shared/event.ts';
import { NO_USAGE } from '../../../../shared/usage.ts';
import type { JsonObject } from '../../records/fields.ts';
import type { Line, LineParser } from '../../records/json-lines.ts';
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
import type { ToolResult } from '../protocol.ts';
import { toolCallEvent, toolChanges, toolResultEvent } from '../tool-events.ts';
import {
  type AssistantRecord,
  type Block,
  billingOf,
  type CostRecord,
  readRecord,
  type UserRecord,
  usageOf,
} from './records.ts';

export interface State {
  cwd: string;
  session: string;
  titleRank: number;
  lastUsage: string;
  /** The running total by model. */
  costs: Record<string, number>;
  /** A fork's first total includes what its parent spent. */
  costInherited: boolean;
  /** The last text, if no reason to stop came with it. It ended the turn unless the turn goes on. */
  lastWords: { key: string; at: number };
}

/** The least preferred first. */
const TITLES = ['summary', 'ai-title', 'custom-title'];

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

  add(raw: JsonObject, line: Line): Entry[] {
    if (typeof raw.cwd === 'string') this.#state.cwd ??= raw.cwd;
    const record = readRecord(raw);
    switch (record?.type) {
      case 'user':
        if (record.agentId === this.#identity.conversationId) this.#state.session = record.sessionId;
        return this.#afterLastWords(userEntries(record, record.uuid ?? line.hash(), line.at));
      case 'assistant':
        return this.#assistant(record, record.uuid ?? line.hash(), line.at);
      case 'attachment': {
        // What the user types during a turn.
        const { type, prompt } = record.attachment ?? {};
        if (type !== 'queued_command') return [];
        return this.#afterLastWords(words(prompt ?? [], record.uuid ?? line.hash(), line.at));
      }
      case 'system':
        if (record.subtype !== 'compact_boundary') return [];
        return keyed(record.uuid ?? line.hash(), line.at, [
          notice('The conversation was summarized to free up context.'),
        ]);
      case 'cost-state':
        return this.#cost(record, line.at);
      case 'summary':
        return this.#takeTitle(record.type, record.summary);
      case 'ai-title':
        return this.#takeTitle(record.type, record.aiTitle);
      case 'custom-title':
        return this.#takeTitle(record.type, record.customTitle);
      default:
        return [];
    }
  }

  /** Versions of early 2026 wrote each block before they knew why the model would stop, and marked no turn's end. */
  end(): Put[] {
    const { lastWords } = this.#state;
    return lastWords ? [{ ...lastWords, event: TURN_SUCCEEDED, inferred: true }] : [];
  }

  /** What comes next shows whether the last words ended their turn. */
  #afterLastWords(next: Put[]): Entry[] {
    const [ending] = this.end();
    const [first] = next;
    if (!ending || !first) return next;
    this.#state.lastWords = undefined;
    const hasEnded = ['prompt', 'sub-agent', 'notice'].includes(first.event.type);
    return [hasEnded ? ending : { drop: ending.key }, ...next];
  }

  #takeTitle(type: string, title: string | undefined): [] {
    const rank = TITLES.indexOf(type);
    if (title === undefined || rank < (this.#state.titleRank ?? 0)) return [];
    this.#state.titleRank = rank;
    this.#title = title;
    return [];
  }

  #assistant(record: AssistantRecord, key: string, at: number): Entry[] {
    const { id = key, model, content, usage, stop_reason: stopReason } = record.message;
    if (record.isApiErrorMessage) return this.#afterLastWords(keyed(key, at, [turnFailed(textOf(content))]));
    // The CLI's own filler, such as "No response requested."
    if (model === '<synthetic>') return [];
    // A fork marks what it has copied.
    if (record.requestSessionId && !this.#state.costs) this.#state.costInherited = true;

    const entries = this.#afterLastWords(content.flatMap((block, index) => this.#block(block, `${key}:${index}`, at)));
    if (usage) {
      const used = usageOf(usage, record.costUSD);
      // Each block of a reply is a line that repeats the usage so far, so the last one stands.
      const event: RunEvent = { type: 'usage', usage: used, model, billing: billingOf(usage) };
      const call = `${id}:${record.requestId ?? ''}`;
      const report = `${call} ${Object.values(used)}`;
      if (report !== this.#state.lastUsage) entries.push({ key: call, at, event, sharedKey: true });
      this.#state.lastUsage = report;
    }
    if (!stopReason && content.at(-1)?.type === 'text') this.#state.lastWords = { key: `${key}:last`, at };
    const answered = stopReason === 'end_turn' && content.some((block) => block?.type === 'text');
    return answered ? [...entries, { key: `${id}:end`, at, event: TURN_SUCCEEDED }] : entries;
  }

  #block(block: Block, key: string, at: number): Put[] {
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
    const text = block?.type === 'text' ? block.text : block?.type === 'thinking' ? block.thinking : '';
    return text ? [{ key, at, event: { type: block?.type === 'text' ? 'text' : 'reasoning', id: key, text } }] : [];
  }

  #cost(record: CostRecord, at: number): Put[] {
    const totals = Object.entries(record.modelUsage);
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

function textOf(content: Block[]): string {
  return content
    .flatMap((block) => {
      if (block?.type === 'text') return INJECTED.test(block.text) ? [] : block.text;
      return block?.type === 'image' || block?.type === 'document' ? `[${block.type}]` : [];
    })
    .join('\n');
}

/** The CLI files much under the user's name that the user never typed. */
function words(content: Block[], key: string, at: number): Put[] {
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

function userEntries(record: UserRecord, key: string, at: number): Put[] {
  const { content } = record.message;
  const results = content.filter((block) => block?.type === 'tool_result');
  if (results.length > 0) return results.flatMap((result) => toolResult(result, record, key, at));
  return record.isMeta || record.isCompactSummary ? [] : words(content, key, at);
}

function toolResult(result: ToolResult, record: UserRecord, key: string, at: number): Put[] {
  const { tool_use_id: id, content } = result;
  const details = record.toolUseResult ?? {};
  const rejected =
    record.permissionDecision?.decision === 'reject' ||
    record.toolDenialKind !== undefined ||
    (typeof content === 'string' && REJECTED.test(content));
  const events: RunEvent[] = [toolResultEvent(result, rejected)];
  const { agentId, filePath: path, structuredPatch: hunks } = details;
  if (agentId) {
    const state = details.status === 'completed' ? 'succeeded' : 'running';
    events.push({ type: 'sub-agent', id: agentId, state, name: details.description });
  }
  const entries = keyed(`${key}:${id}`, at, events);
  if (!path || !hunks?.length) return entries;
  // Unlike the call, the result knows the line numbers and the text around them.
  const diff = hunks
    .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
    .join('\n');
  const kind = details.type === 'create' ? 'add' : 'update';
  const event: RunEvent = { type: 'diff', id, changes: [{ path, kind, diff }] };
  return [{ key: `${id}:diff`, at, event }, ...entries];
}
