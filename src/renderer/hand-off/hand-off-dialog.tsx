import { type ReactNode, useState } from 'react';
import { ASK_FIRST, describeAccess } from '../../shared/access.ts';
import type { RunSummary } from '../../shared/run.ts';
import { hasEnded } from '../../shared/run-status.ts';
import { ProviderNotes } from '../new-agent/agent-fields.tsx';
import { draftKey } from '../stores/drafts.ts';
import { markSent, messageDrafts } from '../stores/message-drafts.ts';
import { showRun } from '../stores/panes.ts';
import { describeStatus, isUsable, useStatuses } from '../stores/provider-statuses.ts';
import { Field, Select } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { attempt } from '../ui/toasts.tsx';

interface HandOffDialogProps {
  /** A run, or a conversation from History. One that never was a run has no options. */
  from: Pick<RunSummary, 'id' | 'title' | 'provider' | 'target'> & {
    status: RunSummary['status'] | null;
    options?: RunSummary['options'];
  };
  /** Asks the host for the hand-off. The run that it returns is then shown. */
  handOff(choice: { provider: string; prompt?: string }): Promise<{ id: number }>;
  onClose(): void;
}

/** Open for as long as it is mounted. */
export function HandOffDialog({ from, handOff, onClose }: HandOffDialogProps): ReactNode {
  const others = useStatuses(from.target).filter(({ info }) => info.id !== from.provider);
  const [picked, setPicked] = useState<string>();
  const key = draftKey(from.options ? 'run' : 'conversation', from.id, 'hand-off');
  const prompt = messageDrafts.use(key).text;
  const chosen =
    others.find(({ info }) => info.id === picked) ??
    others.find(({ status }) => !status || isUsable(status)) ??
    others[0];
  if (!chosen) return null;
  const provider = chosen.info.id;

  async function submit(): Promise<void> {
    const { id } = await handOff({ provider, prompt: prompt.trim() || undefined });
    markSent(key, prompt, id);
    attempt(showRun(id));
  }

  return (
    <FormDialog title="Hand off" submitLabel="Hand off" onSubmit={submit} onClose={onClose}>
      <p className="text-muted wrap-anywhere">
        Another agent carries on with <span className="font-medium text-ink">{from.title}</span> in the same folder. It
        gets a brief of the task, what was said, the files changed, the commands run and what was denied.
      </p>
      <div className="space-y-1">
        <Select
          label="Provider"
          value={provider}
          options={others.map(({ info, status }) => ({
            value: info.id,
            label: isUsable(status) ? info.label : `${info.label} (${describeStatus(status)})`,
          }))}
          onChange={setPicked}
        />
        <ProviderNotes {...chosen} />
      </div>
      <Field label="What to do next (optional)">
        {(id) => (
          <textarea
            id={id}
            placeholder="Finish the task."
            className="field block field-sizing-content max-h-64 min-h-16 resize-none"
            value={prompt}
            onChange={({ target }) => messageDrafts.edit(key, { text: target.value })}
          />
        )}
      </Field>
      <p className="text-xs text-muted">
        Access is at most “{describeAccess(from.options?.access ?? ASK_FIRST)}”.
        {from.status !== null && !hasEnded(from.status) && ' The present run stops, with the runs that it started.'}
      </p>
    </FormDialog>
  );
}
