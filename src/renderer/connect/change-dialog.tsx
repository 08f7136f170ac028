import { type ReactNode, useState } from 'react';
import type { ConnectChange, ConnectPreview, ConnectResult } from '../../shared/api/connect.ts';
import { call } from '../host/connection.ts';
import { useShortFolder } from '../stores/host.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Revealed } from '../ui/revealed.tsx';

const COLOURS: Record<string, string> = { '+': 'text-good', '-': 'text-bad' };
const EFFECTS: Record<ConnectPreview['effect'], (file: string) => string> = {
  create: (file) => `Belay will create ${file} with this entry.`,
  edit: (file) =>
    `Belay will change only its own entry in ${file}. If the file holds anything else, it is backed up first.`,
  delete: (file) => `Belay will delete ${file}, which holds only what Belay put there.`,
  none: (file) => `${file} needs no change.`,
};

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
  const shortFile = useShortFolder(file);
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
      submitLabel={connecting ? 'Connect' : 'Remove'}
      onSubmit={apply}
      onClose={onClose}
    >
      <p className="wrap-anywhere">{EFFECTS[effect](shortFile)}</p>
      {diff && (
        <pre className="rounded-md bg-well p-2.5 text-[12px] leading-4.5 whitespace-pre-wrap wrap-anywhere">
          {diff.split(/(?<=\n)/).map((line, index) => (
            <span key={index} className={COLOURS[line.charAt(0)]}>
              <Revealed text={line} />
            </span>
          ))}
        </pre>
      )}
    </FormDialog>
  );
}
