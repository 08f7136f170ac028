import type { FocusEvent, ReactNode } from 'react';
import { NEXT_NEED } from '../../shared/commands.ts';
import { useApprovals } from '../stores/approvals.ts';
import { shortcutLabel } from '../ui/shortcut.ts';
import { Key, SectionHeading } from '../ui/text.tsx';
import { Card, WideCard } from './card.tsx';

const CARDS = 'article[id^="approval-"]';
/** The approval whose card last had the focus. Once it is answered, the next is the one that came after it. */
let lastFocused = 0;

function approvalIdOf(card: Element): number {
  return Number(card.id.replace('approval-', ''));
}

function noteFocus({ target }: FocusEvent): void {
  const card = target.closest(CARDS);
  if (card) lastFocused = approvalIdOf(card);
}

export function focusedCardId(): number | undefined {
  const card = document.activeElement?.closest(CARDS);
  return card ? approvalIdOf(card) : undefined;
}

/** Returns whether there was a card on this screen to take the focus. */
export function focusNextCard(): boolean {
  const cards = [...document.querySelectorAll<HTMLElement>(CARDS)];
  const current = cards.findIndex((card) => card.contains(document.activeElement));
  const next = (current < 0 ? cards.find((card) => approvalIdOf(card) >= lastFocused) : cards[current + 1]) ?? cards[0];
  next?.focus();
  return next !== undefined;
}

export function WaitingList({ action }: { action?: ReactNode }): ReactNode {
  const pending = useApprovals((state) => state.pending);
  return (
    <section aria-label="Waiting for you" className="rounded-lg outline-offset-4" onFocus={noteFocus}>
      <div className="flex h-8 items-center gap-1.5 pb-2">
        <SectionHeading className="flex-1 pt-1">Waiting for you</SectionHeading>
        {pending.length > 0 && (
          <span className="text-xs text-muted">
            <Key>{shortcutLabel(NEXT_NEED)}</Key> next
          </span>
        )}
        {action}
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
      <WideCard />
    </section>
  );
}
