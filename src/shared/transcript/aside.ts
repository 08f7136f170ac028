import { describeTodos } from '../conversation.ts';
import type { RunEvent } from '../event.ts';

/** The events that a view with only text shows as a notice. */
export type Aside = Extract<RunEvent, { type: 'todos' | 'image' | 'rewound' }>;

export function asideText(event: Aside): string {
  if (event.type === 'todos') return describeTodos(event.todos);
  if (event.type === 'image') return `Image: ${event.image?.name ?? 'not kept'}`;
  return `Rewound to before turn ${event.turn}. The agent no longer knows what was said since.`;
}
