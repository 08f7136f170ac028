import type { MouseEvent, ReactNode } from 'react';

interface RowProps {
  onSelect(event: MouseEvent): void;
  mark: ReactNode;
  title: string;
  time: ReactNode;
  detail: string;
  current?: boolean;
  unread?: boolean;
  /** Whether it is one of several that are chosen to be acted on together. */
  picked?: boolean;
  /** Leaves the detail to the tooltip, where it says nothing new. */
  isBrief?: boolean;
}

export function UnreadDot(): ReactNode {
  return (
    <span className="size-1.75 shrink-0 rounded-full bg-busy">
      <span className="sr-only">unread</span>
    </span>
  );
}

/** A line of the list that brings up a pane. */
export function Row({ onSelect, mark, title, time, detail, current, unread, picked, isBrief }: RowProps): ReactNode {
  const when = <span className="shrink-0 text-xs text-muted @max-[11.5rem]:sr-only">{time}</span>;
  return (
    <button
      type="button"
      data-row
      aria-current={current}
      title={`${title}\n${detail}`}
      className={`relative grid w-full scroll-my-8 grid-cols-[auto_minmax(0,1fr)] gap-x-1.5 rounded-md px-1.5 py-1.25 text-left ${picked ? 'bg-busy/12' : current ? 'bg-raised' : 'hover:bg-raised/50'}`}
      onClick={onSelect}
    >
      {mark}
      <span className="flex items-center gap-1.5">
        <span className={`flex-1 truncate ${unread ? 'font-semibold' : ''}`}>{title}</span>
        {unread && <UnreadDot />}
        {isBrief && when}
      </span>
      <span className={isBrief ? 'sr-only' : 'col-start-2 flex gap-1.5 text-xs text-muted'}>
        <span className="flex-1 truncate">{detail}</span>
        {!isBrief && when}
        {picked && <span className="sr-only">selected</span>}
      </span>
    </button>
  );
}
