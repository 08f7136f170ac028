import type { ReactNode } from 'react';
import { describeDecider } from '../../shared/caller.ts';
import { FoldButton } from '../panes/fold-button.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { useKeptScroll } from '../ui/kept.ts';
import { Revealed } from '../ui/revealed.tsx';
import { SectionHeading } from '../ui/text.tsx';
import { OutcomeMark, shortSummary } from './outcome.tsx';
import { WaitingList } from './waiting-list.tsx';

function Decided(): ReactNode {
  const decided = useApprovals((state) => state.decided);
  if (decided.length === 0) return null;
  return (
    <section aria-label="Decided" className="mt-4">
      <SectionHeading>Decided</SectionHeading>
      <ul>
        {decided.map((record) => (
          <li key={record.approvalId} className="relative flex gap-1.5 px-1.5 py-1 text-xs text-muted">
            <OutcomeMark outcome={record.outcome} labelled />
            <span className="truncate">
              <Revealed text={shortSummary(record)} />
            </span>
            <span className="max-w-1/2 shrink-0 truncate">· {describeDecider(record)}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function InboxColumn(): ReactNode {
  const scroller = useKeptScroll('inbox');
  return (
    // Scroll anchoring is off: `useSteady` would take its scrolling for the person's, and not guard a card that moved.
    <aside
      ref={scroller}
      aria-label="Inbox"
      className="relative h-full overflow-y-auto px-2.5 pt-2 pb-4 [overflow-anchor:none]"
    >
      <WaitingList action={<FoldButton column="inbox" />} />
      <Decided />
    </aside>
  );
}
