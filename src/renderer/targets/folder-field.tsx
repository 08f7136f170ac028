import { type ReactNode, useMemo } from 'react';
import { projectFolder } from '../../shared/changes.ts';
import { onMachine } from '../../shared/target.ts';
import { call } from '../host/connection.ts';
import { useRuns } from '../stores/runs.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { attempt } from '../ui/toasts.tsx';
import { useRemoteFolders } from './use-remote-folders.ts';

function recentFolders(target: string | undefined): string[] {
  const latestFirst = [...useRuns.getState().byId.values()].sort((a, b) => b.id - a.id);
  return [...new Set(latestFirst.filter((run) => run.target === target).map(projectFolder))].slice(0, 10);
}

interface FolderFieldProps {
  label?: string;
  /** The machine that the folder is on. Unset for this computer. */
  target?: string;
  value: string;
  onChange(folder: string): void;
}

export function FolderField({ label = 'Folder', target, value, onChange }: FolderFieldProps): ReactNode {
  const recent = useMemo(() => recentFolders(target), [target]);
  const offered = new Set([...recent, ...useRemoteFolders(target, value)]);
  async function browse(): Promise<void> {
    const folder = await call('desktop.pickFolder', { start: value || undefined });
    if (folder) onChange(folder);
  }
  return (
    <Field label={label + onMachine({ target })}>
      {(id) => (
        <div className="flex gap-2">
          <input
            id={id}
            required
            list={`${id}-recent`}
            spellCheck={false}
            placeholder="~/code/project"
            className="field"
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
          <datalist id={`${id}-recent`}>
            {[...offered].map((folder) => (
              <option key={folder} value={folder} />
            ))}
          </datalist>
          {!target && <Button onClick={() => attempt(browse())}>Browse…</Button>}
        </div>
      )}
    </Field>
  );
}
