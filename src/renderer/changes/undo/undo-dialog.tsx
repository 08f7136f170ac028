import { type ReactNode, useState } from 'react';
import { countFiles } from '../../../shared/changes.ts';
import { nameTurns } from '../../../shared/undo.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { closeUndo, type UndoTarget, useUndoDialog } from '../../stores/undo-dialog.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { announce } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { UndoPlanView } from './plan-view.tsx';

function OpenUndoDialog({ id, turn, redo = false }: UndoTarget): ReactNode {
  const [leaveOut, setLeaveOut] = useState<string[]>([]);
  const preview = useFetched(
    leaveOut,
    async (asked) => ({
      asked,
      plan: await (redo
        ? call('undo.redo', { id, turn, dryRun: true })
        : call('undo.preview', { id, turn, leaveOut: asked })),
    }),
    { onReturn: true },
  );
  const { busy, error, run } = useAction();
  const plan = preview.value?.plan;
  const verb = redo ? 'Redo' : 'Undo';
  const count = plan?.files.filter(({ leftOut }) => !leftOut).length ?? 0;
  const isCurrent = String(preview.value?.asked) === String(leaveOut);
  const isReady = plan !== undefined && isCurrent && plan.conflicts.length === 0 && (count > 0 || redo) && !busy;

  async function confirm(): Promise<void> {
    if (!plan) return;
    const chosen = { id, turn: plan.turns[0], version: plan.version };
    const work = redo ? call('undo.redo', chosen) : call('undo.apply', { ...chosen, leaveOut });
    const result = await work.catch((cause: unknown) => {
      preview.reload();
      throw cause;
    });
    if (!result.applied) return preview.reload();
    announce(`${redo ? 'Redid' : 'Undid'} ${nameTurns(plan.turns)} of #${id}: ${countFiles(count)}.`);
    closeUndo();
  }

  return (
    <Dialog title={`${verb} ${plan ? nameTurns(plan.turns) : 'a turn'} of #${id}`} open onClose={closeUndo}>
      <div className="space-y-3">
        {plan && (
          <p className="text-muted">
            Later edits are kept, and the agent is told with its next message.{redo ? '' : ' You can redo it.'}
          </p>
        )}
        {plan && <UndoPlanView plan={plan} {...(redo ? {} : { leaveOut, onLeaveOut: setLeaveOut })} />}
        {!plan && !preview.error && <p className="text-muted">Looking at the files…</p>}
        {(preview.error ?? error) && <ErrorText>{preview.error ?? error}</ErrorText>}
        <div className="flex justify-end gap-2 border-t pt-3">
          <Button onClick={closeUndo}>Cancel</Button>
          <Button
            data-first-field
            look="primary"
            busy={busy}
            aria-disabled={!isReady}
            onClick={() => isReady && run(confirm)}
          >
            {count > 0 ? `${verb} ${countFiles(count)}` : verb}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

export function UndoDialog(): ReactNode {
  const { target } = useUndoDialog();
  return target && <OpenUndoDialog key={JSON.stringify(target)} {...target} />;
}
