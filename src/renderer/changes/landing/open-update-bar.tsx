import { GitMerge } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { nameFiles } from '../../../shared/changes.ts';
import type { OpenUpdate } from '../../../shared/landing.ts';
import { call } from '../../host/connection.ts';
import { Button } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Revealed } from '../../ui/revealed.tsx';
import { attempt } from '../../ui/toasts.tsx';

interface Props {
  id: number;
  update: OpenUpdate;
  atRest: boolean;
  onFinish(): void;
  onChange(): void;
}

export function OpenUpdateBar({ id, update: { method, conflicts }, atRest, onFinish, onChange }: Props): ReactNode {
  const [isAborting, setAborting] = useState(false);
  const state = !atRest
    ? 'The agent is working on its conflicts.'
    : conflicts.length > 0
      ? `Conflict markers remain in ${nameFiles(conflicts)}.`
      : 'No conflict markers remain.';
  return (
    <section aria-label="Update" className="flex flex-wrap items-center gap-2 rounded-md bg-ask-wash px-2.5 py-1.5">
      <GitMerge size={15} className="shrink-0 text-ask" />
      <p className="min-w-56 flex-1 text-ask wrap-anywhere">
        A {method} is under way. <Revealed text={state} />
      </p>
      {conflicts.length > 0 ? (
        <Button disabled={!atRest} onClick={() => attempt(call('landing.sendConflicts', { id }))}>
          Send to the agent
        </Button>
      ) : (
        <Button look="primary" disabled={!atRest} onClick={onFinish}>
          Finish…
        </Button>
      )}
      <Button disabled={!atRest} onClick={() => setAborting(true)}>
        Abort…
      </Button>
      {isAborting && (
        <FormDialog
          title={`Abort the ${method}?`}
          submitLabel="Abort"
          isDestructive
          onSubmit={() => call('landing.abortUpdate', { id }).finally(onChange)}
          onClose={() => setAborting(false)}
        >
          <p>The worktree goes back to its last commit before the {method}. Edits made since then are dropped.</p>
        </FormDialog>
      )}
    </section>
  );
}
