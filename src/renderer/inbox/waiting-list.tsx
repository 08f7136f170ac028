import type { ReactNode } from 'react';
import { useApprovals } from '../stores/approvals.ts';
import { shortcutLabel, useShortcut } from '../ui/shortcut.ts';
import { Key, SectionHeading } from '../ui/text.tsx';
import { Card, focusCard } from './card.tsx';

const NEXT_CARD = { key: 'J' };

export function WaitingList(): ReactNode {
  const pending = useApprovals((state) => state.pending);
  useShortcut(NEXT_CARD, () => {
    const focused = pending.findIndex(({ id }) => document.activeElement?.closest(`#approval-${id}`));
    const next = pending[(focused + 1) % pending.length];
    if (next) focusCard(next.id);
  });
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
