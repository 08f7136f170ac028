import type { Todo } from '../../shared/conversation.ts';

/** The CLIs agree on the states, but not on their spelling. */
export function toTodo(text: string, status = ''): Todo {
  return { text, state: status === 'completed' ? 'done' : /^in_?progress$/i.test(status) ? 'active' : 'pending' };
}
