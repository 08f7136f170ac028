import { ChevronDown, ChevronRight, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { dotted } from '../../ui/format.ts';
import { Revealed } from '../../ui/revealed.tsx';
import { LineCounts } from '../line-counts.tsx';
import type { DiffFile } from './model.ts';

const KINDS = { added: 'new', deleted: 'deleted', renamed: 'renamed', modified: null };

interface FileHeadingProps {
  file: DiffFile;
  byTurn: boolean;
  isOpen: boolean;
  isViewed: boolean;
  /** Such as "undone", for a diff that the file no longer has. */
  fate: string | undefined;
  onOpen(isOpen: boolean): void;
  onViewed(isViewed: boolean): void;
  onRevert?(): void;
}

export function FileHeading({
  file,
  byTurn,
  isOpen,
  isViewed,
  fate,
  onOpen,
  onViewed,
  onRevert,
}: FileHeadingProps): ReactNode {
  const { path, from, kind, binary, mode, set } = file;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const name = from ? `${from} → ${path}` : path;
  return (
    <div data-file={path} className="flex h-8 items-center gap-2 border-y bg-raised pr-2 text-xs">
      <button
        type="button"
        aria-expanded={isOpen}
        title={name}
        className="flex h-full min-w-0 flex-1 items-center gap-2 pl-2 text-left"
        onClick={() => onOpen(!isOpen)}
      >
        <Chevron size={14} className="shrink-0 text-muted" />
        <span className="truncate font-mono font-medium">
          <Revealed text={name} />
        </span>
        <span className="shrink-100 truncate text-muted">
          {dotted(byTurn && `turn ${set.turn}`, KINDS[kind], binary && 'binary or very large', mode && `mode ${mode}`)}
        </span>
      </button>
      {fate && <span className="rounded bg-ask-wash px-1.5 text-ask">{fate}</span>}
      {file.additions + file.deletions > 0 && (
        <span className="rounded bg-panel px-1">
          <LineCounts {...file} />
        </span>
      )}
      {onRevert && <IconButton icon={Undo2} label={`Revert ${path}`} onClick={onRevert} />}
      <label className="flex items-center gap-1 select-none">
        <input
          type="checkbox"
          aria-label={`Viewed ${path}`}
          className="accent-busy"
          checked={isViewed}
          onChange={({ target }) => onViewed(target.checked)}
        />
        <span className="hidden @md:inline">Viewed</span>
      </label>
    </div>
  );
}
