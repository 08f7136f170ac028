import { z } from 'zod';
import type { ContextUse } from '../../../shared/conversation.ts';
import type { AgentEvent } from '../../../shared/event.ts';
import type { QuotaWindow } from '../../../shared/provider.ts';
import type { SubAgentState } from '../../../shared/run.ts';
import type { TurnResult } from '../provider.ts';
import { TurnError, turnFailure } from './errors.ts';
import { describeTool, Item, imagesOf, type ToolItem, toFileChange, toolResult } from './items.ts';
import { ROUTINE, STATELESS } from './notices.ts';
import { RateLimits, toQuota, whenQuotaResets } from './quota.ts';

const Addressed = z.object({ threadId: z.string() });
const Delta = z.object({ itemId: z.string(), delta: z.string(), summaryIndex: z.number().optional() });
const ItemEvent = Addressed.extend({ item: z.looseObject({ type: z.string() }) });
const TurnEvent = Addressed.extend({
  turn: z.object({ id: z.string(), status: z.string(), error: TurnError.nullish() }),
});
const Tokens = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedInputTokens: z.number().default(0),
  reasoningOutputTokens: z.number().default(0),
  totalTokens: z.number().optional(),
});
const UsageEvent = Addressed.extend({
  turnId: z.string(),
  tokenUsage: z.object({ total: Tokens, last: Tokens, modelContextWindow: z.number().nullish() }),
});

const ENDINGS: Record<string, SubAgentState> = { completed: 'succeeded', interrupted: 'cancelled' };

/** Turns the notifications of one process into events, and knows what is still going on. It does no I/O. */
export class Translator {
  /** The run's own thread. Every other is a sub-agent. */
  root: string | undefined;
  model: string | undefined;
  /** The turn in progress on each thread. It is `null` for a sub-agent that has yet to start its first. */
  readonly working = new Map<string, string | null>();
  /** Calls that have started and not ended, by id. */
  readonly tools = new Map<string, { threadId: string; item: ToolItem; denied: boolean }>();
  readonly subAgents = new Map<string, SubAgentState>();
  /** How the root's turn ended. */
  result: TurnResult | undefined;
  context: ContextUse | undefined;

  readonly #prefixOf: (id: string) => string;
  readonly #streamed = new Map<string, { text: string; part: number }>();
  readonly #named = new Set<string>();
  readonly #calls = new Set<string>();
  readonly #turns = new Set<string>();
  readonly #totals = new Map<string, number>();
  #quota: QuotaWindow[] = [];

  /** `prefixOf` gives what Belay put in front of a command, by the id of its call. */
  constructor(prefixOf: (id: string) => string = () => '') {
    this.#prefixOf = prefixOf;
  }

  agentId(threadId: string | undefined): string | undefined {
    return this.root === undefined || threadId === this.root ? undefined : threadId;
  }

  hasSeen(callId: string): boolean {
    return this.#calls.has(callId);
  }

  /** The name of its task says more than its nickname. */
  describeSubAgent(id: string, role: string | undefined, nickname: string | undefined): AgentEvent {
    const name = this.#named.has(id) ? undefined : nickname;
    return { type: 'sub-agent', id, state: this.subAgents.get(id) ?? 'running', name, role };
  }

  translate(method: string, params: unknown): AgentEvent[] {
    const agentId = this.agentId(Addressed.safeParse(params).data?.threadId);
    try {
      return this.#events(method, params).map((event) =>
        agentId && !(event.type === 'sub-agent' && event.id === agentId) ? { ...event, agentId } : event,
      );
    } catch (error) {
      if (!(error instanceof z.ZodError)) throw error;
      if (method === 'turn/completed' && !agentId && this.root) {
        this.working.delete(this.root);
        const message = 'Belay cannot read how Codex ended the turn (turn/completed). Upgrade Belay.';
        this.result = { ok: false, failure: { kind: 'protocol', message } };
      }
      return [{ type: 'unknown', name: method }];
    }
  }

  #events(method: string, params: unknown): AgentEvent[] {
    switch (method) {
      case 'item/agentMessage/delta':
        return this.#piece('text', Delta.parse(params));
      case 'item/reasoning/summaryTextDelta':
      case 'item/reasoning/textDelta':
        return this.#piece('reasoning', Delta.parse(params));
      case 'item/started':
      case 'item/completed': {
        const { threadId, item } = ItemEvent.parse(params);
        const known = Item.safeParse(item).data;
        const ended = method === 'item/completed';
        if (known) return this.#item(threadId, known, ended);
        return ended ? [{ type: 'unknown', name: `item ${item.type}` }] : [];
      }
      case 'turn/started': {
        const { threadId, turn } = TurnEvent.parse(params);
        this.working.set(threadId, turn.id);
        this.#turns.add(turn.id);
        return threadId === this.root ? [] : this.#subAgent(threadId, 'running');
      }
      case 'turn/completed':
        return this.#endTurn(TurnEvent.parse(params));
      case 'thread/closed': {
        const { threadId } = Addressed.parse(params);
        return this.working.has(threadId) ? this.#endTurn({ threadId, turn: { id: '', status: 'interrupted' } }) : [];
      }
      case 'thread/tokenUsage/updated':
        return this.#usage(UsageEvent.parse(params));
      case 'account/rateLimits/updated':
        this.#quota = toQuota(RateLimits.parse(params));
        return [];
      default:
        return (
          STATELESS.get(method)?.parse(params) ?? (ROUTINE.test(method) ? [] : [{ type: 'unknown', name: method }])
        );
    }
  }

  #piece(type: 'text' | 'reasoning', { itemId: id, delta, summaryIndex = 0 }: z.infer<typeof Delta>): AgentEvent[] {
    const before = this.#streamed.get(id) ?? { text: '', part: summaryIndex };
    const text = summaryIndex > before.part ? `\n\n${delta}` : delta;
    this.#streamed.set(id, { text: before.text + text, part: summaryIndex });
    return [{ type, id, text }];
  }

  /** Whatever of a finished message did not come as pieces. */
  #rest(type: 'text' | 'reasoning', id: string, whole: string): AgentEvent[] {
    const sent = this.#streamed.get(id)?.text ?? '';
    this.#streamed.delete(id);
    return whole.length > sent.length && whole.startsWith(sent) ? [{ type, id, text: whole.slice(sent.length) }] : [];
  }

  #item(threadId: string, item: Item, ended: boolean): AgentEvent[] {
    switch (item.type) {
      case 'agentMessage':
        return ended ? this.#rest('text', item.id, item.text) : [];
      case 'reasoning': {
        const parts = item.summary.length > 0 ? item.summary : item.content;
        return ended ? this.#rest('reasoning', item.id, parts.join('\n\n')) : [];
      }
      case 'plan':
        return ended ? [{ type: 'plan', text: item.text }] : [];
      case 'subAgentActivity':
        return ended && item.kind === 'started' ? this.#spawned(item.agentThreadId, item.agentPath) : [];
      case 'contextCompaction':
        return ended ? [{ type: 'notice', level: 'info', text: 'Codex compacted the conversation.' }] : [];
      case 'userMessage':
      case 'hookPrompt':
      case 'functionCallOutput':
        return [];
      default:
        return this.#tool(threadId, item, ended);
    }
  }

  #tool(threadId: string, item: ToolItem, ended: boolean): AgentEvent[] {
    const { id } = item;
    const open = this.tools.get(id);
    this.#calls.add(id);
    const events: AgentEvent[] = [];
    // A web search has no query until it ends.
    if (!open || item.type === 'webSearch') {
      events.push({ type: 'tool-call', id, ...describeTool(item, this.#prefixOf(id)) });
      if (item.type === 'fileChange') events.push({ type: 'diff', id, changes: item.changes.map(toFileChange) });
    }
    if (!ended) {
      this.tools.set(id, { threadId, item, denied: false });
      return events;
    }
    this.tools.delete(id);
    const children = item.type === 'collabAgentToolCall' && item.tool === 'spawnAgent' ? item.receiverThreadIds : [];
    return [
      ...events,
      toolResult(item, open?.denied ?? false),
      ...imagesOf(item),
      ...children.flatMap((child) => this.#spawned(child)),
    ];
  }

  /** A quick sub-agent can have started, or even ended, before its parent tells of it. */
  #spawned(id: string, path?: string): AgentEvent[] {
    if (!this.subAgents.has(id)) this.working.set(id, null);
    return this.#subAgent(id, this.subAgents.get(id) ?? 'running', path?.split('/').at(-1));
  }

  #subAgent(id: string, state: SubAgentState, name?: string): AgentEvent[] {
    this.subAgents.set(id, state);
    if (name) this.#named.add(id);
    return [{ type: 'sub-agent', id, state, ...(name && { name }) }];
  }

  #endTurn({ threadId, turn }: z.infer<typeof TurnEvent>): AgentEvent[] {
    this.working.delete(threadId);
    const failure =
      turn.status === 'interrupted'
        ? { kind: 'stopped' as const, message: 'Codex cut the turn short. Send a message to go on.' }
        : turnFailure(turn.error ?? { message: `The turn ended as ${turn.status}` }, whenQuotaResets(this.#quota));
    if (threadId === this.root) {
      this.result = turn.status === 'completed' ? { ok: true } : { ok: false, failure };
      return [];
    }
    const state = ENDINGS[turn.status] ?? 'failed';
    const why: AgentEvent[] = state === 'failed' ? [{ type: 'notice', level: 'error', text: failure.message }] : [];
    return [...why, ...this.#subAgent(threadId, state)];
  }

  /** Totals include earlier processes and a fork's parent, and Codex repeats them; `last` is the newest request. */
  #usage({ threadId, turnId, tokenUsage }: z.infer<typeof UsageEvent>): AgentEvent[] {
    const { total, last, modelContextWindow = null } = tokenUsage;
    const usedTokens = last.totalTokens ?? last.inputTokens + last.outputTokens;
    if (threadId === this.root) this.context = { usedTokens, maxTokens: modelContextWindow };
    const sum = total.inputTokens + total.outputTokens;
    const repeated = sum === this.#totals.get(threadId);
    this.#totals.set(threadId, sum);
    if (repeated || !this.#turns.has(turnId)) return [];
    const usage = {
      inputTokens: last.inputTokens,
      outputTokens: last.outputTokens,
      cachedTokens: last.cachedInputTokens,
      reasoningTokens: last.reasoningOutputTokens,
      costUsd: null,
    };
    return [{ type: 'usage', usage, ...(threadId === this.root && { model: this.model }) }];
  }
}
