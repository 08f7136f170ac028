import { type ReactNode, useState } from 'react';
import type { ConnectChange, ConnectPreview, ConnectResult } from '../../shared/api/connect.ts';
import { call } from '../host/connection.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { EditPreview } from './edit-preview.tsx';

export interface Proposal {
  change: ConnectChange;
  preview: ConnectPreview;
}

interface ChangeDialogProps extends Proposal {
  onApplied(result: ConnectResult): void;
  onClose(): void;
}

export function ChangeDialog({ change, preview: first, onApplied, onClose }: ChangeDialogProps): ReactNode {
  const [{ label, file, effect, diff, fingerprint }, setPreview] = useState(first);
  const connecting = change.action === 'connect';

  async function apply(): Promise<void> {
    try {
      onApplied(await call('connect.apply', { ...change, fingerprint }));
    } catch (error) {
      // The file may have changed, and then the next try must be of the change as it is now.
      setPreview(await call('connect.preview', change));
      throw error;
    }
  }

  return (
    <FormDialog
      title={connecting ? `Connect ${label}` : `Remove Belay from ${label}`}
      isDestructive={!connecting}
      submitLabel={connecting ? 'Connect' : 'Remove'}
      onSubmit={apply}
      onClose={onClose}
    >
      <EditPreview file={file} effect={effect} diff={diff} />
    </FormDialog>
  );
}
