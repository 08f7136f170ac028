import { FileDiff } from 'lucide-react';
import type { ReactNode } from 'react';
import { REVIEW_CHANGES } from '../../shared/commands.ts';
import type { RunSummary } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { Button } from '../ui/button.tsx';
import { shortcutLabel } from '../ui/shortcut.ts';
import { showChanges } from './store.ts';
import { canUndo, UndoMenu } from './undo/undo-menu.tsx';
import { useUndoState } from './undo/use-undo-state.ts';
import { describeChanges, describeOverlaps } from './wording.ts';

function UndoControls({ run }: { run: RunSummary }): ReactNode {
  const state = useUndoState(run);
  const undone = state?.turns.flatMap(({ turn, undone }) => (undone ? turn : [])) ?? [];
  return (
    <>
      <UndoMenu run={run} state={state} />
      {undone.length > 0 && <span className="truncate text-muted">Undone: turn {undone.join(', ')}</span>}
    </>
  );
}

/** The way from a run's pane to its changes. */
export function ChangesBar({ run }: { run: RunSummary }): ReactNode {
  const { id, comparison } = run;
  const summary = describeChanges(run);
  if (!summary) return null;
  // A reviewer shows the changes of the worktree that it reads, but has none of its own.
  const hasWritten = run.changes !== undefined && run.reviewOf === undefined;
  return (
    <div className="flex shrink-0 items-center gap-1 px-2 pb-1.5 text-xs">
      <Button look="quiet" keys={shortcutLabel(REVIEW_CHANGES)} onClick={() => showChanges(id)}>
        <FileDiff size={13} />
        Changes: {summary}
      </Button>
      {canUndo(run) && hasWritten && isResting(run.status) && <UndoControls run={run} />}
      {comparison && (
        <Button look="quiet" onClick={() => showChanges(comparison)}>
          Compare
        </Button>
      )}
      <span className="truncate text-ask">{describeOverlaps(run)}</span>
    </div>
  );
}
