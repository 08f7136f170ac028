import type { ReactNode, SyntheticEvent } from 'react';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { ErrorText } from './text.tsx';
import { useAction } from './use-action.ts';

interface FormDialogProps {
  title: string;
  submitLabel: string;
  isDestructive?: boolean;
  /** The dialog closes if this succeeds, and otherwise shows why not. */
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is mounted. */
export function FormDialog({
  title,
  submitLabel,
  isDestructive,
  onSubmit,
  onClose,
  children,
}: FormDialogProps): ReactNode {
  const { busy, error, run } = useAction();
  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!busy) run(() => onSubmit().then(onClose));
  }
  return (
    <Dialog title={title} open onClose={onClose}>
      <form className="space-y-3" onSubmit={submit}>
        {children}
        {error && <ErrorText>{error}</ErrorText>}
        <div className="flex justify-end gap-2 border-t pt-3">
          <Button onClick={onClose}>Cancel</Button>
          <Button look={isDestructive ? 'danger' : 'primary'} type="submit" busy={busy}>
            {submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
