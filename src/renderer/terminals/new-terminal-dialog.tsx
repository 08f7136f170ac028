import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { expandHome } from '../stores/host.ts';
import { folderOn, useForm } from '../stores/new-agent-form.ts';
import { useProviders } from '../stores/providers.ts';
import { FolderField } from '../targets/folder-field.tsx';
import { MachineSelect } from '../targets/machine-select.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Select } from '../ui/field.tsx';
import { ErrorText } from '../ui/text.tsx';
import { useAction } from '../ui/use-action.ts';
import { launchTerminal, useNewTerminal } from './actions.ts';

function close(): void {
  useNewTerminal.setState({ open: false });
}

function usualFolder(target: string | undefined): string {
  return folderOn(target, useForm.getState()) || '~';
}

function NewTerminalForm(): ReactNode {
  const { program: provider, target } = useNewTerminal();
  const providers = useProviders(({ list }) => list).filter(({ hasTerminal }) => hasTerminal);
  const [folder, setFolder] = useState(usualFolder(target));
  const { busy, error, run, clear } = useAction();

  function start(event: SyntheticEvent): void {
    event.preventDefault();
    if (busy) return;
    run(async () => {
      const cwd = expandHome(folder, target);
      await launchTerminal(provider ? { kind: 'interactive', provider, cwd, target } : { kind: 'shell', cwd, target });
      close();
    });
  }

  function moveTo(name: string | undefined): void {
    useNewTerminal.setState({ target: name });
    setFolder(usualFolder(name));
    if (!busy) clear();
  }

  return (
    <form className="space-y-3" onSubmit={start}>
      <div className="flex gap-3">
        <Select
          label="Program"
          value={provider}
          options={[{ value: '', label: 'Shell' }, ...providers.map(({ id, label }) => ({ value: id, label }))]}
          onChange={(program) => useNewTerminal.setState({ program })}
        />
        <MachineSelect value={target} onChange={moveTo} />
      </div>
      <FolderField target={target} value={folder} onChange={setFolder} />
      {error && <ErrorText>{error}</ErrorText>}
      <div className="flex items-center gap-4 border-t pt-3">
        <p className="flex-1 text-xs text-muted">
          Belay's approvals and rules do not apply in a terminal, and its output is not kept.
        </p>
        <Button look="primary" type="submit" busy={busy}>
          Open
        </Button>
      </div>
    </form>
  );
}

export function NewTerminalDialog(): ReactNode {
  const open = useNewTerminal((state) => state.open);
  return (
    <Dialog title="New terminal" open={open} onClose={close}>
      <NewTerminalForm />
    </Dialog>
  );
}
