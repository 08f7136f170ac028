import type { ReactNode } from 'react';

interface RowProps {
  onSelect(): void;
  mark: ReactNode;
  title: string;
  time: ReactNode;
  detail: string;
  current?: boolean;
}

/** A line of the list that brings up a pane. */
export function Row({ onSelect, mark, title, time, detail, current }: RowProps): ReactNode {
  return (
    <button
      type="button"
      aria-current={current}
      title={`${title}\n${detail}`}
      className={`grid w-full grid-cols-[auto_1fr_auto] gap-x-1.5 rounded-md px-1.5 py-1.5 text-left ${current ? 'bg-raised' : 'hover:bg-raised/50'}`}
      onClick={onSelect}
    >
      {mark}
      <span className="truncate">{title}</span>
      <span className="pt-0.5 text-xs text-muted @max-[11.5rem]:sr-only">{time}</span>
      <span className="col-span-2 col-start-2 truncate text-xs text-muted">{detail}</span>
    </button>
  );
}
