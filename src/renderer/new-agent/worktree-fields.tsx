import type { ReactNode } from 'react';
import { countFiles } from '../../shared/changes.ts';
import { RivalFields } from '../changes/compare/rival-fields.tsx';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useForm } from '../stores/new-agent-form.ts';
import { Choice } from '../ui/field.tsx';

function Preview({ cwd }: { cwd: string }): ReactNode {
  const { value, error } = useFetched({ cwd }, (place) => call('worktrees.preview', place));
  if (error) return <p className="text-xs text-bad wrap-anywhere">{error}</p>;
  if (!value?.uncommitted) return null;
  return (
    <p className="rounded-md bg-ask-wash px-2.5 py-1.5 text-xs text-ask">
      Your uncommitted changes to {countFiles(value.uncommitted)} will not be carried over. A worktree starts from the
      last commit.
    </p>
  );
}

interface WorktreeFieldsProps {
  cwd: string;
  provider: string;
}

/** The part of New agent that asks for a worktree, or for several to compare. */
export function WorktreeFields({ cwd, provider }: WorktreeFieldsProps): ReactNode {
  const { worktree, rivals } = useForm();
  const comparing = rivals.length > 0;
  return (
    <div className="space-y-1">
      <Choice
        type="checkbox"
        checked={worktree || comparing}
        disabled={comparing}
        hint="Your files stay as they are until you apply the result."
        onChange={(on) => useForm.setState({ worktree: on })}
      >
        Work in its own Git worktree
      </Choice>
      <RivalFields provider={provider} />
      {(worktree || comparing) && cwd !== '' && <Preview cwd={cwd} />}
    </div>
  );
}
