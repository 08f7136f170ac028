import { Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { nameFiles } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isLeased } from '../../../shared/target.ts';
import type { UndoState } from '../../../shared/undo.ts';
import { openUndo } from '../../stores/undo-dialog.ts';
import { Button } from '../../ui/button.tsx';
import { Menu } from '../../ui/menu.tsx';

/** Whether the run's files are still where Belay can change them. */
export function canUndo(run: RunSummary): boolean {
  return !isLeased(run) && (!run.worktree || run.worktree.state === 'open');
}

export function UndoMenu({ run, state }: { run: RunSummary; state: UndoState | undefined }): ReactNode {
  if (!state || !canUndo(run)) return null;
  const { id } = run;
  const latest = state.inEffect.at(-1);
  const items = state.turns.toReversed().map(({ turn, undone }) => ({
    label: `${undone ? 'Redo' : 'Undo'} turn ${turn}…`,
    onSelect: () => openUndo({ id, turn, redo: undone }),
  }));
  const canOnlyRedo = latest !== undefined && state.turns.length === 1 && state.turns[0]?.undone;
  const trigger = (
    <Button look="quiet">
      <Undo2 size={13} />
      Undo
    </Button>
  );
  return (
    <>
      {items.length > 0 && !canOnlyRedo && <Menu trigger={trigger} items={items} />}
      {latest && (
        <Button look="quiet" title={`Put back ${nameFiles(latest.paths)}`} onClick={() => openUndo({ id, redo: true })}>
          <Redo2 size={13} />
          Redo
        </Button>
      )}
    </>
  );
}
