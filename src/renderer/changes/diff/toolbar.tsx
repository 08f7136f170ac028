import { Columns2, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { IconButton } from '../../ui/button.tsx';
import { FindBox } from '../../ui/find-box.tsx';
import type { Layout } from './rows.ts';
import type { Find } from './use-find.ts';

export const useLayout = create<{ layout: Layout }>()(
  persist((): { layout: Layout } => ({ layout: 'unified' }), { name: 'diff-layout' }),
);

interface ToolbarProps {
  filter: string;
  onFilter(filter: string): void;
  viewed: number;
  total: number;
  find: Find;
  /** Whether there is room for two sides. */
  isWide: boolean;
}

export function Toolbar({ filter, onFilter, viewed, total, find, isWide }: ToolbarProps): ReactNode {
  const isSplit = useLayout().layout === 'split';
  return (
    <>
      <div className="flex shrink-0 items-center gap-1 border-b px-2 py-1.5">
        <input
          type="search"
          aria-label="Filter the files"
          placeholder="Filter the files"
          className="field max-w-48 py-0.5"
          value={filter}
          onChange={({ target }) => onFilter(target.value)}
        />
        <span className="flex-1 px-1.5 text-xs whitespace-nowrap text-muted">
          {viewed} of {total} viewed
        </span>
        <IconButton
          icon={Search}
          label="Find in the diff"
          onClick={() => find.setText(find.text === null ? '' : null)}
        />
        {isWide && (
          <IconButton
            icon={Columns2}
            label="Side by side"
            aria-pressed={isSplit}
            onClick={() => useLayout.setState({ layout: isSplit ? 'unified' : 'split' })}
          />
        )}
      </div>
      {find.text !== null && (
        <FindBox
          label="Find in the diff"
          text={find.text}
          place={find.place}
          count={find.hits.length}
          onChange={find.setText}
          onMove={find.move}
          onClose={() => find.setText(null)}
        />
      )}
    </>
  );
}
