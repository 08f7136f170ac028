import { z } from 'zod';
import type { AgentEvent } from '../../../shared/event.ts';
import { toTodo } from '../todo.ts';
import type { ToolUse } from './protocol.ts';

const WholeList = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });
const Change = z.object({
  taskId: z.string().optional(),
  subject: z.string().optional(),
  status: z.string().optional(),
});

/** The agent's to-do list. TodoWrite gives all of it, and the newer Task tools one entry at a time. */
export class Todos {
  readonly #calls = new Map<string, ToolUse>();
  readonly #tasks = new Map<string, { subject: string; status?: string }>();

  called(tool: ToolUse): void {
    if (['TodoWrite', 'TaskCreate', 'TaskUpdate'].includes(tool.name)) this.#calls.set(tool.id, tool);
  }

  /** A call counts once it has succeeded. */
  hear(event: AgentEvent): AgentEvent[] {
    if (event.type !== 'tool-result') return [];
    const input = this.#calls.get(event.id)?.input;
    if (!this.#calls.delete(event.id) || event.status !== 'ok') return [];
    const whole = WholeList.safeParse(input).data?.todos;
    if (whole) return [{ type: 'todos', todos: whole.map(({ content, status }) => toTodo(content, status)) }];
    const { taskId = /#(\w+)/.exec(event.output)?.[1], ...change } = Change.safeParse(input).data ?? {};
    if (taskId === undefined) return [];
    if (change.status === 'deleted') this.#tasks.delete(taskId);
    else this.#tasks.set(taskId, { subject: `Task ${taskId}`, ...this.#tasks.get(taskId), ...change });
    return [{ type: 'todos', todos: [...this.#tasks.values()].map(({ subject, status }) => toTodo(subject, status)) }];
  }
}
