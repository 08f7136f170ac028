import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { BoxProblem, MessageBox } from '../message-box/message-box.tsx';
import { messagesOfRun } from '../message-box/recall.ts';
import { useComposer } from '../message-box/use-composer.ts';
import { showRun } from '../stores/panes.ts';
import { describeStatus, isUsable, useStatuses } from '../stores/provider-statuses.ts';
import { closeTurnDialog, forkDraftKey } from '../stores/turn-dialogs.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Choice, Field, Select } from '../ui/field.tsx';
import { sendOnEnter } from '../ui/shortcut.ts';
import { attempt } from '../ui/toasts.tsx';

export function ForkDialog({ run, turn }: { run: RunSummary; turn: number | undefined }): ReactNode {
  const { id, cwd, target } = run;
  const providers = useStatuses(target);
  const [provider, setProvider] = useState(run.provider);
  const [worktree, setWorktree] = useState(false);
  const composer = useComposer(forkDraftKey(id), { provider, cwd, target }, []);
  const ability = providers.find(({ info }) => info.id === provider)?.info.abilities.fork;
  const note = provider === run.provider ? ability?.note : 'Another provider gets a brief of the conversation.';

  function fork(event?: SyntheticEvent): void {
    event?.preventDefault();
    composer.submit(async ({ prompt, attachments, command }) => {
      if (command) throw new Error('A fork begins with a message, not a command.');
      const isolation = worktree ? 'worktree' : undefined;
      const forked = await call('runs.fork', { id, turn, prompt, attachments, provider, isolation });
      closeTurnDialog();
      attempt(showRun(forked.id));
      return forked.id;
    });
  }

  return (
    <Dialog open title={`Fork #${id}${turn ? ` after turn ${turn}` : ''}`} onClose={closeTurnDialog}>
      <form className="space-y-3" onSubmit={fork}>
        <p className="text-muted">A new run goes on from there, and this one stays as it is.</p>
        <Field label="Message">
          {(fieldId) => (
            <MessageBox
              id={fieldId}
              required
              composer={composer}
              recall={() => messagesOfRun(id)}
              placeholder="What should the new run do?"
              className="max-h-64 min-h-16"
              onKeyDown={(event) => sendOnEnter(event, fork)}
            />
          )}
        </Field>
        <div className="space-y-1">
          <Select
            label="Provider"
            value={provider}
            options={providers.map(({ info, status }) => ({
              value: info.id,
              label: isUsable(status) ? info.label : `${info.label} (${describeStatus(status)})`,
            }))}
            onChange={setProvider}
          />
          {note && <p className="text-xs text-muted">{note}</p>}
        </div>
        <Choice
          type="checkbox"
          checked={worktree}
          hint={worktree ? 'It gets the files as they were then.' : 'Otherwise it shares the files as they are now.'}
          onChange={setWorktree}
        >
          In its own worktree
        </Choice>
        <BoxProblem composer={composer} onSend={fork} />
        <div className="flex justify-end gap-2 border-t pt-3">
          <Button onClick={closeTurnDialog}>Cancel</Button>
          <Button look="primary" type="submit" busy={composer.busy}>
            Fork
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
