import { FileDiff, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { isResting, type RunSummary } from '../../shared/run.ts';
import { Button } from '../ui/button.tsx';
import { showChanges } from './store.ts';
import { openUndo } from './undo/store.ts';
import { canUndo } from './undo/undo-menu.tsx';
import { describeChanges, describeOverlaps } from './wording.ts';

/** The way from a run's pane to its changes. */
export function ChangesBar({ run }: { run: RunSummary }): ReactNode {
  const { id, comparison } = run;
  const summary = describeChanges(run);
  if (!summary) return null;
  // A reviewer shows the changes of the worktree that it reads, but has none of its own.
  const hasWritten = Boolean(run.changes?.files) && run.reviewOf === undefined;
  return (
    <div className="flex shrink-0 items-center gap-1 px-2 pb-1.5 text-xs">
      <Button look="quiet" onClick={() => showChanges(id)}>
        <FileDiff size={13} />
        Changes: {summary}
      </Button>
      {canUndo(run) && hasWritten && isResting(run.status) && (
        <Button look="quiet" onClick={() => openUndo({ id })}>
          <Undo2 size={13} />
          Undo…
        </Button>
      )}
      {comparison && (
        <Button look="quiet" onClick={() => showChanges(comparison)}>
          Compare
        </Button>
      )}
      <span className="truncate text-ask">{describeOverlaps(run)}</span>
    </div>
  );
}
