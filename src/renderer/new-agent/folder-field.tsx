import { type ReactNode, useState } from 'react';
import { projectFolder } from '../../shared/changes.ts';
import { call } from '../host/connection.ts';
import { useRuns } from '../stores/runs.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { attempt } from '../ui/toasts.tsx';

function recentFolders(): string[] {
  const latestFirst = [...useRuns.getState().byId.values()].sort((a, b) => b.id - a.id);
  return [...new Set(latestFirst.map(projectFolder))].slice(0, 10);
}

interface FolderFieldProps {
  label?: string;
  value: string;
  onChange(folder: string): void;
}

export function FolderField({ label = 'Folder', value, onChange }: FolderFieldProps): ReactNode {
  const [recent] = useState(recentFolders);
  async function browse(): Promise<void> {
    const folder = await call('desktop.pickFolder', { start: value || undefined });
    if (folder) onChange(folder);
  }
  return (
    <Field label={label}>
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
            onChange={({ target }) => onChange(target.value)}
          />
          <datalist id={`${id}-recent`}>
            {recent.map((folder) => (
              <option key={folder} value={folder} />
            ))}
          </datalist>
          <Button onClick={() => attempt(browse())}>Browse…</Button>
        </div>
      )}
    </Field>
  );
}
