import { type ReactNode, useState } from 'react';
import { RivalFields } from '../changes/compare/rival-fields.tsx';
import { useForm } from '../stores/new-agent-form.ts';
import { Choice } from '../ui/field.tsx';
import { BaseFields, type Place, ScriptFields } from './start-fields.tsx';

interface WorktreeFieldsProps extends Place {
  provider: string;
}

/** What a worktree needs is fetched, and would appear below the fold, where Start is pressed without it. */
function keepInSight(fields: HTMLElement | null): (() => void) | undefined {
  if (!fields) return undefined;
  const sizes = new ResizeObserver(() => fields.scrollIntoView({ block: 'nearest' }));
  sizes.observe(fields);
  return () => sizes.disconnect();
}

/** The part of New agent that asks for a worktree, or for several to compare. */
export function WorktreeFields({ provider, ...place }: WorktreeFieldsProps): ReactNode {
  const { worktree, rivals } = useForm();
  const comparing = rivals.length > 0;
  const [wasTicked, setTicked] = useState(false);
  function choose(on: boolean): void {
    useForm.setState({ worktree: on });
    setTicked(on);
  }
  return (
    <div ref={wasTicked ? keepInSight : undefined} className="scroll-mb-36 space-y-1">
      <Choice
        type="checkbox"
        checked={worktree || comparing}
        disabled={comparing}
        hint="Your files stay as they are until you apply the result."
        onChange={choose}
      >
        Work in its own Git worktree
      </Choice>
      <RivalFields provider={provider} target={place.target} />
      {(worktree || comparing) && place.cwd !== '' && <BaseFields {...place} />}
      <ScriptFields {...place} isIsolated={worktree || comparing} />
    </div>
  );
}
