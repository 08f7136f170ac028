import { type ReactNode, useRef, useState } from 'react';
import { messageOf } from '../../../shared/failure.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { useRuns } from '../../stores/runs.ts';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { counted } from '../../ui/format.ts';
import { TextField } from '../../ui/text-field.tsx';
import { clearPicks } from './picks.ts';
import { useRunDialogs } from './run-actions.ts';

function close(): void {
  useRunDialogs.setState({ renaming: undefined, deleting: undefined });
}

function RenameDialog({ run }: { run: RunSummary }): ReactNode {
  const [title, setTitle] = useState(run.title);
  return (
    <FormDialog
      title={`Rename run ${run.id}`}
      submitLabel="Rename"
      onSubmit={() => call('runs.rename', { id: run.id, title })}
      onClose={close}
    >
      <TextField label="Title" required value={title} onChange={setTitle} onFocus={({ target }) => target.select()} />
    </FormDialog>
  );
}

function DeleteDialog({ runs }: { runs: RunSummary[] }): ReactNode {
  const byId = useRuns((state) => state.byId);
  const left = runs.filter(({ id }) => byId.has(id));
  const [progress, setProgress] = useState('');
  const isCancelled = useRef(false);

  /** One that is refused holds up no other. */
  async function deleteAll(): Promise<void> {
    const problems: string[] = [];
    for (const [index, { id }] of left.entries()) {
      if (isCancelled.current) break;
      setProgress(`Deleting ${index + 1} of ${left.length}…`);
      try {
        // An idle run counts as live, and is refused. Finishing cuts short no turn that has begun meanwhile.
        if (useRuns.getState().byId.get(id)?.status === 'idle') await call('runs.send', { id, finish: true });
        await call('landing.removeRun', { id });
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    setProgress('');
    clearPicks();
    if (problems.length > 0) throw new Error(problems.join('\n'));
  }

  return (
    <FormDialog
      title={`Delete ${counted(progress ? runs.length : left.length, 'run')}?`}
      submitLabel="Delete"
      isDestructive
      onSubmit={deleteAll}
      onClose={() => {
        isCancelled.current = true;
        close();
      }}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <ul tabIndex={0} data-first-field className="max-h-48 overflow-y-auto rounded-md bg-well px-2.5 py-1.5">
        {left.map(({ id, title }) => (
          <li key={id} className="truncate">
            <span className="text-muted">#{id}</span> {title}
          </li>
        ))}
      </ul>
      <p className="text-muted">
        Checkpoints and worktrees go too, so no turn can be undone afterwards. History keeps the conversations. A run
        whose worktree has work that has not landed is left.
      </p>
      <p role="status" className="min-h-lh">
        {progress}
      </p>
    </FormDialog>
  );
}

export function RunDialogs(): ReactNode {
  const { renaming, deleting } = useRunDialogs();
  return renaming ? <RenameDialog run={renaming} /> : deleting && <DeleteDialog runs={deleting} />;
}
