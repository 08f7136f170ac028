/** A step of the list that an agent keeps for itself. */
export interface Todo {
  text: string;
  state: 'pending' | 'active' | 'done';
}

const TODO_MARKS: Record<Todo['state'], string> = { pending: '[ ]', active: '[>]', done: '[x]' };

export function describeTodos(todos: Todo[]): string {
  return todos.map(({ text, state }) => `${TODO_MARKS[state]} ${text}`).join('\n');
}

/** How much of the model's context the conversation takes up. */
export interface ContextUse {
  usedTokens: number;
  /** `null` while the CLI has not said. */
  maxTokens: number | null;
}

/** A command that goes on while its agent does something else, or nothing. */
export interface BackgroundCommand {
  id: string;
  command: string;
}

/** A command or skill of a CLI. */
export interface AgentCommand {
  /** Without the slash. */
  name: string;
  description: string;
  argumentHint?: string;
}

/** The end of a turn in a CLI's conversation, from which that CLI can fork. */
export interface ForkPoint {
  conversationId: string;
  /** Only the provider's adapter knows what it means. Without it, the fork takes the whole conversation. */
  mark?: string;
}
