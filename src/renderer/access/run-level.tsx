import { type ReactNode, useState } from 'react';
import type { Access } from '../../shared/access.ts';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { useProviders } from '../stores/providers.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { AccessPicker } from './access-picker.tsx';
import { useLevels } from './use-levels.ts';

interface RunLevelPickerProps {
  run: Pick<RunSummary, 'provider' | 'target'>;
  value: Access;
  onChange(access: Access): void;
  /** Leaves out read-only. */
  mustWrite?: boolean;
}

export function RunLevelPicker({ run, mustWrite, ...choice }: RunLevelPickerProps): ReactNode {
  const info = useProviders(({ list }) => list.find(({ id }) => id === run.provider));
  const levels = useLevels(run.provider, run.target, info?.access ?? []);
  return (
    <AccessPicker levels={levels.filter(({ access }) => !mustWrite || access.sandbox !== 'read-only')} {...choice} />
  );
}

export function ChangeLevelDialog({ run, onClose }: { run: RunSummary; onClose(): void }): ReactNode {
  const [access, setAccess] = useState(run.options.access);
  return (
    <FormDialog
      title={`Access of run ${run.id}`}
      submitLabel="Change access"
      onSubmit={() => call('access.change', { id: run.id, access })}
      onClose={onClose}
    >
      <RunLevelPicker run={run} value={access} onChange={setAccess} />
      <p className="text-xs text-muted">
        The agent may be restarted, which ends its commands, and then goes on with the conversation. Runs that it
        delegated are narrowed with it.
      </p>
    </FormDialog>
  );
}
