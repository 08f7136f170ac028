import { type ReactNode, useId } from 'react';
import { type Access, describeAccess, isSameAccess } from '../../shared/access.ts';
import type { ProviderInfo } from '../../shared/provider.ts';
import { Choice } from '../ui/field.tsx';

export type Level = ProviderInfo['access'][number] & { recommended?: boolean; caveat?: string | null };

function explain({ sandbox, approvals }: Access): string {
  if (sandbox === 'read-only') return 'Cannot change anything.';
  if (sandbox === 'workspace-write') {
    return approvals === 'ask' ? 'Edits and commands wait for you.' : 'Asks only to leave the sandbox.';
  }
  return approvals === 'ask' ? 'What you allow can reach all your files.' : 'Can do anything that you can.';
}

interface AccessPickerProps {
  levels: Level[];
  value: Access;
  onChange(access: Access): void;
}

export function AccessPicker({ levels, value, onChange }: AccessPickerProps): ReactNode {
  const group = useId();
  return (
    <fieldset>
      <legend className="mb-1 text-xs font-medium text-muted">Access</legend>
      {levels.map(({ access, refusal, recommended, caveat }) => (
        <Choice
          key={describeAccess(access)}
          type="radio"
          name={group}
          checked={isSameAccess(access, value)}
          disabled={refusal !== null}
          hint={refusal ?? [explain(access), caveat].filter(Boolean).join(' ')}
          onChange={() => onChange(access)}
        >
          <span className="inline-block first-letter:uppercase">{describeAccess(access)}</span>
          {recommended && refusal === null && (
            <span className="ml-1.5 rounded bg-raised px-1 text-xs">Recommended</span>
          )}
        </Choice>
      ))}
    </fieldset>
  );
}
