import { Undo2, UnfoldVertical } from 'lucide-react';
import type { ReactNode } from 'react';
import { revealHidden } from '../../../shared/text.ts';
import { Button } from '../../ui/button.tsx';
import type { Row } from './rows.ts';

const MORE_LINES = 20;

interface GapRowProps {
  row: Extract<Row, { kind: 'gap' }>;
  onMore(lines: number): void;
  onRevert?(): void;
}

/** Stands for the lines that are left out, and heads the hunk below. */
export function GapRow({ row: { hidden, hunk }, onMore, onRevert }: GapRowProps): ReactNode {
  return (
    <div className="flex min-h-6 items-center gap-1 bg-well px-1 text-xs text-muted select-none">
      {hidden !== 0 && (
        <Button look="quiet" onClick={() => onMore(MORE_LINES)}>
          <UnfoldVertical size={12} />
          More lines
        </Button>
      )}
      {hidden !== null && hidden > MORE_LINES && (
        <Button look="quiet" onClick={() => onMore(hidden)}>
          All {hidden}
        </Button>
      )}
      <span className="flex-1 truncate px-1.5 font-mono">{revealHidden(hunk?.header.trimEnd() ?? '')}</span>
      {hunk && onRevert && (
        <Button look="quiet" aria-label={`Revert the hunk at line ${hunk.after.start}`} onClick={onRevert}>
          <Undo2 size={12} />
          Revert hunk
        </Button>
      )}
    </div>
  );
}
