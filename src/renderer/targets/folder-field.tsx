import { type ReactNode, useMemo } from 'react';
import { projectFolder } from '../../shared/changes.ts';
import { membersOf, onMachine } from '../../shared/target.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useRuns } from '../stores/runs.ts';
import { useTargets } from '../stores/targets.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { attempt } from '../ui/toasts.tsx';

export function recentFolders(target: string | undefined): string[] {
  const latestFirst = [...useRuns.getState().byId.values()].sort((a, b) => b.id - a.id);
  return [...new Set(latestFirst.filter((run) => run.target === target).map(projectFolder))].slice(0, 10);
}

/** Recent folders, and on a target or a pool those beside the path's last name. Remount it for another machine. */
function Suggestions({
  id,
  target,
  value: typed,
  more = [],
}: Omit<FolderFieldProps, 'onChange'> & { id: string }): ReactNode {
  const recent = useMemo(() => recentFolders(target), [target]);
  const targets = useTargets();
  const members = target ? membersOf(targets, target) : [];
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1) || '~/';
  // A half-typed path is no error, and submitting the form tells of any other.
  const { value: remote = [] } = useFetched({ members, folder }, async () => {
    const names = await Promise.any(members.map((name) => call('targets.folders', { name, folder })));
    return names.map((name) => folder + name);
  });
  return (
    <datalist id={id}>
      {[...new Set([...recent, ...more, ...remote])].map((path) => (
        <option key={path} value={path} />
      ))}
    </datalist>
  );
}

interface FolderFieldProps {
  label?: string;
  /** The machine that the folder is on. Unset for this computer. */
  target?: string;
  value: string;
  /** Folders to suggest besides those of recent runs. */
  more?: string[];
  onChange(folder: string): void;
}

export function FolderField({ label = 'Folder', target, value, more, onChange }: FolderFieldProps): ReactNode {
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
          <Suggestions key={target} id={`${id}-recent`} target={target} value={value} more={more} />
          {!target && <Button onClick={() => attempt(browse())}>Browse…</Button>}
        </div>
      )}
    </Field>
  );
}
