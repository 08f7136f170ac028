import type { ContextUse } from '../../../shared/conversation.ts';
import type { AgentEvent } from '../../../shared/event.ts';
import type { SubAgentState } from '../../../shared/run.ts';
import type { Message, SystemMessage, ToolResult } from './protocol.ts';
import { Todos } from './todos.ts';
import { toolCallEvent, toolResultEvent } from './tool-events.ts';
import { UsageMeter } from './usage-meter.ts';

type Of<Type> = Extract<Message, { type: Type }>;
type Prose = 'text' | 'reasoning';

const ENDINGS: Record<string, SubAgentState> = { completed: 'succeeded', stopped: 'cancelled' };

/** Turns the CLI's messages into events, with no input or output of its own. */
export class Translator {
  /** Replaced each time that it changes. */
  context: ContextUse | undefined;
  private readonly todos = new Todos();
  /** The reply being streamed, and how much of its unfinished blocks has been sent. */
  private streaming: { id: string; model?: string; text: number; reasoning: number } = {
    id: '',
    text: 0,
    reasoning: 0,
  };
  private readonly meter = new UsageMeter();
  /** Each running sub-agent's parent. */
  private readonly subAgents = new Map<string, string | undefined>();
  /** The `text` events of the main agent's last reply, by the CLI's id for each block. */
  private readonly said = new Map<string, string>();

  translate(message: Message): AgentEvent[] {
    const events = [...this.withdrawals(message), ...this.events(message)];
    this.measureContext(message);
    return events.flatMap((event) => [event, ...by(event.agentId, this.todos.hear(event))]);
  }

  private measureContext(message: Message): void {
    const { usedTokens = 0, maxTokens = null } = this.context ?? {};
    if (message.type === 'assistant' && !message.agent_id && message.message.usage) {
      const sum = Object.values(message.message.usage).reduce((total, count) => total + count);
      if (sum > 0) this.context = { usedTokens: sum, maxTokens };
    } else if (message.type === 'system' && message.subtype === 'compact_boundary') {
      this.context = { usedTokens: message.compact_metadata?.post_tokens ?? 0, maxTokens };
    } else if (message.type === 'result' && this.context) {
      // A model with the long context is listed with a suffix, as in `[1m]`.
      const models = Object.entries(message.modelUsage ?? {});
      const own = models.findLast(([name]) => name.replace(/\[.*/, '') === this.streaming.model) ?? models.at(-1);
      this.context = { usedTokens, maxTokens: own?.[1].contextWindow ?? maxTokens };
    }
  }

  /** The CLI takes back a reply that was refused midway, or whose tool call it could not read. */
  private withdrawals(message: Message): AgentEvent[] {
    const retracted = 'retracted_message_uuids' in message ? message.retracted_message_uuids : undefined;
    const uuids = (message.type === 'assistant' ? message.supersedes : retracted) ?? [];
    const id = uuids.map((uuid) => this.said.get(uuid)).find(Boolean);
    if (!id) return [];
    this.said.clear();
    return [
      { type: 'notice', level: 'info', text: 'Claude Code withdrew a reply above. Disregard it.', withdraws: id },
    ];
  }

  private events(message: Message): AgentEvent[] {
    switch (message.type) {
      case 'stream_event':
        return this.delta(message);
      case 'assistant':
        return by(message.agent_id, [...this.callUsage(message), ...this.blocks(message)]);
      case 'user':
        return by(message.agent_id, toolResults(message));
      case 'system':
        return this.system(message);
      case 'result':
        return this.meter.result(message);
      case 'unknown':
        return [message];
      default:
        return [];
    }
  }

  private delta({ event, parent_tool_use_id: parent }: Of<'stream_event'>): AgentEvent[] {
    // Sub-agents run side by side, so their words are taken from whole blocks.
    if (parent) return [];
    if (event.message) this.streaming = { ...event.message, text: 0, reasoning: 0 };
    if (event.usage) return this.meter.call(undefined, this.streaming.id, event.usage, this.streaming.model);
    const type = event.delta?.thinking ? 'reasoning' : 'text';
    const text = event.delta?.thinking || event.delta?.text || '';
    this.streaming[type] += text.length;
    return prose(type, this.streaming.id, text);
  }

  private callUsage({ agent_id: agentId, message }: Of<'assistant'>): AgentEvent[] {
    return this.meter.call(agentId, message.id, message.usage, message.model);
  }

  private blocks({ uuid, message, error, agent_id: agentId }: Of<'assistant'>): AgentEvent[] {
    if (uuid && !agentId && !error && message.content.some((block) => block?.type === 'text')) {
      const id = proseId('text', message.id);
      if (![...this.said.values()].includes(id)) this.said.clear();
      this.said.set(uuid, id);
    }
    return message.content.flatMap((block): AgentEvent[] => {
      if (block?.type === 'tool_use') {
        this.todos.called(block);
        return [toolCallEvent(block)];
      }
      if (block?.type === 'thinking') return this.unsent('reasoning', message.id, block.thinking);
      if (!block) return [];
      if (!error) return this.unsent('text', message.id, block.text);
      // The CLI words a failed model call as a reply. It is no answer, and the main agent's comes again in the result.
      return agentId ? [{ type: 'notice', level: 'error', text: block.text }] : [];
    });
  }

  /** A finished block repeats its deltas. */
  private unsent(type: Prose, id: string, whole: string): AgentEvent[] {
    if (id !== this.streaming.id) return prose(type, id, whole);
    const sent = this.streaming[type];
    this.streaming[type] = Math.max(0, sent - whole.length);
    return prose(type, id, whole.slice(sent));
  }

  private system(message: SystemMessage): AgentEvent[] {
    switch (message.subtype) {
      case 'api_retry': {
        if (message.usage_limit) return [limitWait(message.usage_limit.resets_at)];
        const { attempt, max_retries: max, error_status: status, error = 'error' } = message;
        const cause = status ? `${status}, ${error.replaceAll('_', ' ')}` : 'no connection';
        const text = `The model call failed (${cause}). Retry ${attempt} of ${max} in ${Math.ceil(message.retry_delay_ms / 1000)} s.`;
        return [{ type: 'notice', level: 'retry', text }];
      }
      case 'task_started': {
        const { task_id: id, parent_task_id: parent, description: name, subagent_type: role } = message;
        if (!/agent|workflow|teammate/.test(message.task_type ?? '')) return [];
        this.subAgents.set(id, parent);
        return by(parent, [{ type: 'sub-agent', id, state: 'running', name, role }]);
      }
      case 'task_notification': {
        const { task_id: id, status, summary } = message;
        const parent = this.subAgents.get(id);
        // The summary of a stopped command is the command alone.
        const text = summary && status === 'stopped' ? `Stopped: ${summary}` : summary;
        if (!this.subAgents.delete(id)) return text ? [{ type: 'notice', level: 'info', text }] : [];
        return by(parent, [{ type: 'sub-agent', id, state: ENDINGS[status] ?? 'failed' }]);
      }
      case 'informational':
        return [{ type: 'notice', level: message.level === 'warning' ? 'warning' : 'info', text: message.content }];
      case 'model_refusal_fallback':
      case 'model_refusal_no_fallback':
        return message.content ? [{ type: 'notice', level: 'warning', text: message.content }] : [];
      case 'session_writes_lost': {
        const text = 'The disk was full, so Claude Code could not save all of this conversation. Free some space.';
        return message.lost.includes('transcript') ? [{ type: 'notice', level: 'warning', text }] : [];
      }
      case 'local_command_output':
        return prose('text', message.uuid, message.content);
      case 'compact_boundary':
        return [{ type: 'notice', level: 'info', text: 'The conversation was summarized to free up context.' }];
      default:
        return [];
    }
  }
}

function by(agentId: string | undefined, events: AgentEvent[]): AgentEvent[] {
  return agentId ? events.map((event) => ({ ...event, agentId })) : events;
}

function prose(type: Prose, messageId: string, text: string): AgentEvent[] {
  return text === '' ? [] : [{ type, id: proseId(type, messageId), text }];
}

function proseId(type: Prose, messageId: string): string {
  return `${messageId}:${type}`;
}

function limitWait(resetsAtSec: number): AgentEvent {
  const time = `${new Date(resetsAtSec * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const text = `Claude Code has reached its usage limit, and waits until ${time}. Stop the run to use another provider.`;
  return { type: 'notice', level: 'warning', text };
}

function toolResults({ message, tool_result_meta: meta = [] }: Of<'user'>): AgentEvent[] {
  const rejected = meta.filter((call) => call.permission_decision?.decision === 'reject').map(({ id }) => id);
  return message.content.flatMap((block) =>
    block ? [toolResultEvent(block, rejected.includes(block.tool_use_id)), ...imagesOf(block)] : [],
  );
}

function imagesOf({ content = [] }: ToolResult): AgentEvent[] {
  if (typeof content === 'string') return [];
  return content.flatMap(({ type, source }) => (type === 'image' && source ? { type, base64: source.data } : []));
}
