import { Check, ChevronDown, ChevronRight, MessageSquare } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Virtuoso } from 'react-virtuoso';
import { revealHidden } from '../../../shared/text.ts';
import type { DiffFile } from './model.ts';
import { type TreeRow, treeRows } from './tree.ts';

const LETTERS = { added: 'A', deleted: 'D', renamed: 'R', modified: 'M' };
const TINTS = { added: 'text-good', deleted: 'text-bad', renamed: 'text-busy', modified: 'text-muted' };
const ROW_PX = 24;

interface FileTreeProps {
  files: DiffFile[];
  byTurn: boolean;
  isViewed(file: DiffFile): boolean;
  hasNotes(file: DiffFile): boolean;
  onChoose(file: DiffFile): void;
}

export function FileTree({ files, byTurn, isViewed, hasNotes, onChoose }: FileTreeProps): ReactNode {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => treeRows(files, closed, byTurn), [files, closed, byTurn]);
  function row({ key, label, depth, file }: TreeRow): ReactNode {
    const Chevron = closed.has(key) ? ChevronRight : ChevronDown;
    return (
      <button
        type="button"
        title={file?.path ?? label}
        aria-expanded={file ? undefined : !closed.has(key)}
        className="flex h-6 w-full items-center gap-1 pr-2 text-left text-xs hover:bg-raised"
        style={{ paddingLeft: 8 + depth * 10 }}
        onClick={() => (file ? onChoose(file) : setClosed(closed.symmetricDifference(new Set([key]))))}
      >
        {file ? (
          <span className={`w-3 shrink-0 text-center font-mono ${TINTS[file.kind]}`}>{LETTERS[file.kind]}</span>
        ) : (
          <Chevron size={12} className="shrink-0 text-muted" />
        )}
        <span className={`flex-1 truncate ${!file || isViewed(file) ? 'text-muted' : ''}`}>{revealHidden(label)}</span>
        {file && hasNotes(file) && <MessageSquare size={11} aria-label="Has comments" className="shrink-0 text-busy" />}
        {file && isViewed(file) && <Check size={12} aria-label="Viewed" className="shrink-0 text-good" />}
      </button>
    );
  }
  return (
    <nav aria-label="Changed files" className="hidden w-52 shrink-0 border-r py-1 select-none @3xl:block">
      <Virtuoso
        data={rows}
        fixedItemHeight={ROW_PX}
        computeItemKey={(_, { key }) => key}
        itemContent={(_, each) => row(each)}
      />
    </nav>
  );
}
