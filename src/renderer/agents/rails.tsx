import type { ReactNode } from 'react';
import { FoldButton } from '../panes/fold-button.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { type Column, toggleColumn } from '../stores/columns.ts';
import { useRuns } from '../stores/runs.ts';
import { NEED_LABELS, NEEDS, needOf } from './attention/need.ts';

// What is left of a column that is folded away: its button, and how much in it needs the person.

const RAIL = 'flex w-9 shrink-0 flex-col items-center gap-1.5 pt-2';
const COLOURS = { waiting: 'bg-ask', unread: 'bg-busy', ready: 'bg-good' };

interface CountProps {
  column: Column;
  count: number;
  label: string;
  colour: string;
}

function Count({ column, count, label, colour }: CountProps): ReactNode {
  return (
    <button
      type="button"
      title={label}
      aria-label={`${label}: ${count}`}
      className={`h-6 min-w-6 rounded-full px-1 text-xs font-semibold text-window ${colour} ${count === 0 ? 'invisible' : ''}`}
      onClick={() => toggleColumn(column)}
    >
      {count}
    </button>
  );
}

export function ListRail(): ReactNode {
  const runs = Map.groupBy(useRuns(({ byId }) => byId).values(), needOf);
  return (
    <nav aria-label="Runs" className={`${RAIL} border-r`}>
      <FoldButton column="list" />
      {NEEDS.map((need) => (
        <Count
          key={need}
          column="list"
          count={runs.get(need)?.length ?? 0}
          label={NEED_LABELS[need]}
          colour={COLOURS[need]}
        />
      ))}
    </nav>
  );
}

export function InboxRail(): ReactNode {
  const count = useApprovals(({ pending }) => pending.length);
  return (
    <aside aria-label="Inbox" className={`${RAIL} border-l`}>
      <FoldButton column="inbox" />
      <Count column="inbox" count={count} label="Waiting for you" colour={COLOURS.waiting} />
      <p role="status" className="sr-only">
        {count} waiting for approval
      </p>
    </aside>
  );
}
