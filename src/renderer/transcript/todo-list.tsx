import { Circle, CircleCheck, CircleDot } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Todo } from '../../shared/conversation.ts';
import { stripControls } from '../../shared/text.ts';

const STATES = {
  pending: [Circle, 'To do', 'text-muted'],
  active: [CircleDot, 'In progress', 'text-busy'],
  done: [CircleCheck, 'Done', 'text-good'],
} as const;

export function TodoList({ todos }: { todos: Todo[] }): ReactNode {
  return (
    <ul className="space-y-0.5">
      {todos.map(({ text, state }, place) => {
        const [Icon, label, tone] = STATES[state];
        return (
          <li key={place} className={`flex gap-1.5 wrap-anywhere ${state === 'done' ? 'text-muted' : 'text-ink'}`}>
            <Icon size={13} role="img" aria-label={label} className={`h-lh shrink-0 ${tone}`} />
            {stripControls(text)}
          </li>
        );
      })}
    </ul>
  );
}
