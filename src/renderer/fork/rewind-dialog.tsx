import { type ReactNode, useState } from 'react';
import { messageOf } from '../../shared/failure.ts';
import type { RunSummary } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { UndoPlanView } from '../changes/undo/plan-view.tsx';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { returnToDraft } from '../stores/message-drafts.ts';
import { showRun } from '../stores/panes.ts';
import { closeTurnDialog } from '../stores/turn-dialogs.ts';
import { Choice } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Risk } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';

export function RewindDialog({ run, turn }: { run: RunSummary; turn: number }): ReactNode {
  const { id } = run;
  const [withFiles, setWithFiles] = useState(true);
  const [leaveOut, setLeaveOut] = useState<string[]>([]);
  const turns = { id, turn, onward: true };
  const preview = useFetched({ ...turns, leaveOut }, (asked) => call('undo.preview', asked), {
    version: run.status,
    onReturn: true,
  });
  const plan = preview.value;
  const hasFiles = plan !== undefined && plan.files.length > 0;

  /** Returns whether any file was changed. */
  async function takeBackFiles(): Promise<boolean> {
    if (!plan && !preview.error) throw new Error('The files are still being looked at.');
    if (!plan || !withFiles || plan.files.every(({ path }) => leaveOut.includes(path))) return false;
    // The agent forgets these turns, so it needs telling only of what stays behind.
    const undoing = call('undo.apply', { ...turns, leaveOut, version: plan.version, tellAgent: leaveOut.length > 0 });
    const { applied } = await undoing.finally(preview.reload);
    if (!applied) throw new Error('Nothing was changed, since later changes are in the way.');
    return true;
  }

  async function rewind(): Promise<void> {
    if (!isResting(run.status)) throw new Error('The agent is working. Interrupt it first.');
    const changedFiles = await takeBackFiles();
    try {
      returnToDraft(id, await call('runs.rewind', { id, turn }));
    } catch (error) {
      // Both or neither: the agent must not remember edits that are gone.
      const redone = !changedFiles || (await call('undo.redo', { id }).finally(preview.reload)).applied;
      throw redone ? error : new Error(`The files were taken back, but not the conversation. ${messageOf(error)}`);
    }
    attempt(showRun(id));
  }

  return (
    <FormDialog
      title={`Rewind #${id} to before turn ${turn}`}
      submitLabel="Rewind"
      isDestructive
      onSubmit={rewind}
      onClose={closeTurnDialog}
    >
      <p className="text-muted">
        The agent forgets this message and all after it. The message returns to the box, to be edited and sent again.
      </p>
      {Boolean(run.background?.length) && <Risk>Its background commands will be ended.</Risk>}
      {hasFiles && (
        <Choice type="checkbox" checked={withFiles} onChange={setWithFiles}>
          Take back their changes to files too
        </Choice>
      )}
      {plan && withFiles && <UndoPlanView plan={plan} leaveOut={leaveOut} onLeaveOut={setLeaveOut} />}
      {preview.error && <Risk>Files stay as they are. {preview.error}</Risk>}
      {!plan && !preview.error && <p className="text-muted">Looking at the files…</p>}
    </FormDialog>
  );
}
