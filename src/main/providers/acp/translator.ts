import { isDeepStrictEqual } from 'node:util';
import type { FileChange } from '../../../shared/approval.ts';
import type { AgentEvent } from '../../../shared/event.ts';
import { toTodo } from '../todo.ts';
import type { ToolHooks, ToolReading } from './descriptor.ts';
import { Chunk, ImageBlock, Plan, TodoInput, ToolCall, type Update } from './protocol.ts';
import { kindOf, readTool, titleOf } from './tool-call.ts';

const UNSHOWN = new Set([
  'user_message_chunk',
  'available_commands_update',
  'current_mode_update',
  'config_option_update',
  'session_info_update',
  'usage_update',
]);

interface OpenCall {
  call: ToolCall;
  heading: string;
  changes: FileChange[];
  /** The output already passed on. Each update repeats all of it, so only what follows is new. */
  output: string;
}

/** Turns `session/update` notifications into events. It does no I/O. */
export class Translator {
  readonly #cwd: string;
  readonly #hooks: ToolHooks;
  readonly #idPrefix: string;
  readonly #open = new Map<string, OpenCall>();
  readonly #ended = new Set<string>();
  #messages = 0;
  #message: string | null = null;

  /** `idPrefix` keeps the message ids of one process apart from those of the run's earlier ones. */
  constructor(cwd: string, hooks: ToolHooks, idPrefix: string) {
    this.#cwd = cwd;
    this.#hooks = hooks;
    this.#idPrefix = idPrefix;
  }

  translate(update: Update): AgentEvent[] {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        return [...this.#chunk('text', update), ...imagesIn([update])];
      case 'agent_thought_chunk':
        return this.#chunk('reasoning', update);
      case 'tool_call':
      case 'tool_call_update': {
        const change = ToolCall.safeParse(update).data;
        if (!change) return [{ type: 'unknown', name: update.sessionUpdate }];
        // Some models number their calls afresh in each reply.
        if (update.sessionUpdate === 'tool_call') this.#ended.delete(change.toolCallId);
        return this.#ended.has(change.toolCallId) ? [] : this.#tool(change).events;
      }
      case 'plan': {
        const steps = Plan.safeParse(update).data?.entries ?? [];
        return [todosEvent(steps)];
      }
      default:
        return UNSHOWN.has(update.sessionUpdate) ? [] : [{ type: 'unknown', name: update.sessionUpdate }];
    }
  }

  /** Joins the call in a permission request with what earlier updates said of it. */
  asked(change: ToolCall): { call: ToolCall; reading: ToolReading; events: AgentEvent[] } {
    this.#ended.delete(change.toolCallId);
    const known = this.#open.get(change.toolCallId)?.call.rawInput;
    return this.#tool({ ...change, status: 'pending', rawInput: { ...known, ...change.rawInput } });
  }

  /** Ends a call here, whatever the agent goes on to say of it. */
  end(id: string, status: 'ok' | 'failed' | 'denied', output: string, exitCode?: number): AgentEvent[] {
    if (!this.#open.delete(id)) return [];
    this.#ended.add(id);
    return [
      this.#attributed(id, { type: 'tool-result', id, status, output, ...(exitCode !== undefined && { exitCode }) }),
    ];
  }

  /** Ends every open call of a turn that was cut short: agents report a killed command as completed. */
  abandon(): AgentEvent[] {
    return [...this.#open].flatMap(([id, { output }]) => this.end(id, 'failed', output));
  }

  /** The next text starts a message of its own. */
  endMessage(): void {
    this.#message = null;
  }

  #chunk(type: 'text' | 'reasoning', update: Update): AgentEvent[] {
    const chunk = Chunk.safeParse(update).data;
    if (!chunk?.content.text) return [];
    const message = `${type} ${chunk.messageId ?? ''}`;
    if (message !== this.#message || update.restartsMessage) this.#messages += 1;
    this.#message = message;
    return [{ type, id: `${this.#idPrefix}-${this.#messages}`, text: chunk.content.text }];
  }

  #tool(change: ToolCall): ReturnType<Translator['asked']> {
    const id = change.toolCallId;
    const before = this.#open.get(id);
    const given = Object.entries(change).filter(([, value]) => value !== undefined);
    const call: ToolCall = { ...before?.call, ...Object.fromEntries(given), toolCallId: id };
    const reading = readTool(call, this.#cwd, this.#hooks);
    const { changes = [], output = '' } = reading;
    const [kind, title] = [kindOf(call), titleOf(call, reading)];
    const isOver = call.status === 'completed' || call.status === 'failed';
    const now: OpenCall = { changes: [], output: '', ...before, call, heading: `${kind} ${title}` };
    this.#open.set(id, now);

    const events: AgentEvent[] = [];
    if (!before && this.#hooks.subAgentOf?.(id) === undefined) this.endMessage();
    if (!before || (!isOver && now.heading !== before.heading)) events.push({ type: 'tool-call', id, kind, title });
    if (changes.length > 0 && !isDeepStrictEqual(changes, now.changes)) {
      now.changes = changes;
      events.push({ type: 'diff', id, changes });
    }
    // Text in a call's first update describes the call. Only later updates hold its output.
    if (before && change.content && call.status === 'in_progress' && output !== now.output) {
      if (output.startsWith(now.output))
        events.push({ type: 'tool-output', id, text: output.slice(now.output.length) });
      now.output = output;
    }
    const attributed = events.map((event) => this.#attributed(id, event));
    if (isOver) {
      const failed = call.status === 'failed' || Boolean(reading.exitCode) || reading.cutShort;
      attributed.push(...this.end(id, reading.denied ? 'denied' : failed ? 'failed' : 'ok', output, reading.exitCode));
      const todos = failed ? undefined : TodoInput.safeParse(call.rawInput).data?.todos;
      const shown = [...imagesIn(call.content ?? []), ...(todos ? [todosEvent(todos)] : [])];
      attributed.push(...shown.map((event) => this.#attributed(id, event)));
      this.#hooks.afterCall?.(call, reading);
    }
    return { call, reading, events: attributed };
  }

  #attributed(toolCallId: string, event: AgentEvent): AgentEvent {
    const agentId = this.#hooks.subAgentOf?.(toolCallId);
    return agentId === undefined ? event : { ...event, agentId };
  }
}

function todosEvent(steps: { content: string; status?: string }[]): AgentEvent {
  return { type: 'todos', todos: steps.map(({ content, status }) => toTodo(content, status)) };
}

function imagesIn(blocks: unknown[]): AgentEvent[] {
  return blocks.flatMap((block) => {
    const base64 = ImageBlock.safeParse(block).data?.content.data;
    return base64 ? { type: 'image', base64 } : [];
  });
}
