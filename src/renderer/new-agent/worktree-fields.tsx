import type { ReactNode } from 'react';
import { RivalFields } from '../changes/compare/rival-fields.tsx';
import { useForm } from '../stores/new-agent-form.ts';
import { Choice } from '../ui/field.tsx';
import { BaseFields, type Place, ScriptFields } from './start-fields.tsx';

interface WorktreeFieldsProps extends Place {
  provider: string;
}

/** The part of New agent that asks for a worktree, or for several to compare. */
export function WorktreeFields({ provider, ...place }: WorktreeFieldsProps): ReactNode {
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
      <RivalFields provider={provider} target={place.target} />
      {(worktree || comparing) && place.cwd !== '' && <BaseFields {...place} />}
      <ScriptFields {...place} isIsolated={worktree || comparing} />
    </div>
  );
}
