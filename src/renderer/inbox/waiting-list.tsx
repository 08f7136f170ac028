import type { ReactNode } from 'react';
import { NEXT_CARD } from '../../shared/commands.ts';
import { useApprovals } from '../stores/approvals.ts';
import { shortcutLabel } from '../ui/shortcut.ts';
import { Key, SectionHeading } from '../ui/text.tsx';
import { Card } from './card.tsx';

/** Returns whether there was a card on this screen to take the focus. */
export function focusNextCard(): boolean {
  const cards = [...document.querySelectorAll<HTMLElement>('article[id^="approval-"]')];
  const next = cards[(cards.findIndex((card) => card.contains(document.activeElement)) + 1) % cards.length];
  next?.focus();
  return next !== undefined;
}

export function WaitingList(): ReactNode {
  const pending = useApprovals((state) => state.pending);
  return (
    <section aria-label="Waiting for you">
      <div className="flex h-6 items-start justify-between pr-1">
        <SectionHeading>Waiting for you</SectionHeading>
        {pending.length > 0 && (
          <span className="text-xs text-muted">
            <Key>{shortcutLabel(NEXT_CARD)}</Key> next
          </span>
        )}
      </div>
      <p role="status" className="sr-only">
        {pending.length} waiting for approval
      </p>
      <div className="space-y-2">
        {pending.map((approval) => (
          <Card key={approval.id} approval={approval} />
        ))}
      </div>
      {pending.length === 0 && (
        <p className="rounded-lg border border-dashed border-edge px-4 py-5 text-center text-muted">
          Nothing is waiting. When an agent wants to write or run something, it asks here.
        </p>
      )}
    </section>
  );
}
