import { type ReactNode, useState } from 'react';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { showRun } from '../../stores/panes.ts';
import { useRuns } from '../../stores/runs.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { formatBytes } from '../../ui/format.ts';
import { ErrorText } from '../../ui/text.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { showChanges } from '../store.ts';

function AllWorktrees({ onClose }: { onClose(): void }): ReactNode {
  const { value: usage, error } = useFetched({}, (all) => call('landing.usage', all));
  function show(id: number): void {
    // The list of runs holds only the latest of those that are archived.
    if (useRuns.getState().byId.has(id)) showChanges(id);
    else attempt(showRun(id));
    onClose();
  }
  return (
    <Dialog title="What worktrees occupy" open onClose={onClose}>
      {error && <ErrorText>{error}</ErrorText>}
      {!error && (
        <p role="status" className="mb-2 text-muted">
          {usage
            ? `${formatBytes(usage.reduce((sum, { bytes }) => sum + bytes, 0))} in all. Archive a worktree to free its space. Files cloned from your checkout are counted in full.`
            : 'Measuring…'}
        </p>
      )}
      <ul>
        {usage?.map(({ path, runId, title, isArchived, bytes }) => (
          <li key={path}>
            <button
              type="button"
              title={path}
              className="flex w-full gap-2 rounded-md p-1.5 text-left hover:bg-raised"
              onClick={() => show(runId)}
            >
              <span className="text-muted">#{runId}</span>
              <span className="flex-1 truncate">{title}</span>
              {isArchived && <span className="text-muted">archived</span>}
              <span className="tabular-nums">{formatBytes(bytes)}</span>
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

/** What one worktree occupies, as a way to the list of them all. It is measured anew when `version` changes. */
export function DiskUsage({ id, version }: { id: number; version: unknown }): ReactNode {
  const { value: [own] = [] } = useFetched({ id }, (ref) => call('landing.usage', ref), { version });
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      {own && (
        <Button look="quiet" title="Show what all worktrees occupy" onClick={() => setOpen(true)}>
          {formatBytes(own.bytes)} on disk
        </Button>
      )}
      {isOpen && <AllWorktrees onClose={() => setOpen(false)} />}
    </>
  );
}
