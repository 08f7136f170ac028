import { type ReactNode, useState } from 'react';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { QuotaChoice } from './quota-choice.tsx';

/** Open for as long as it is mounted. */
export function QuotaDialog({ run, onClose }: { run: RunSummary; onClose(): void }): ReactNode {
  const [choice, setChoice] = useState(run.options.onQuota);
  const unset = run.parentId === null ? 'As its project says, or else stop' : `As run #${run.parentId} does`;
  const save = (): Promise<unknown> => call('runs.onQuota', { id: run.id, choice });
  return (
    <FormDialog title="A spent quota" submitLabel="Save" onSubmit={save} onClose={onClose}>
      <QuotaChoice value={choice} unset={unset} except={run.provider} onChange={setChoice} />
      <p className="text-xs text-muted">
        For this run and those that it delegates. Belay must be running when the quota comes back. Another provider gets
        a brief of the work so far, and no more access.
      </p>
    </FormDialog>
  );
}
