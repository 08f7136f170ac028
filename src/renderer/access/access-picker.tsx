import type { ReactNode } from 'react';
import { type Access, describeAccess } from '../../shared/access.ts';
import type { ProviderInfo } from '../../shared/provider.ts';
import { Choice } from '../ui/field.tsx';

export function isSameAccess(a: Access, b: Access): boolean {
  return a.sandbox === b.sandbox && a.approvals === b.approvals;
}

function explain({ sandbox, approvals }: Access): string {
  if (sandbox === 'read-only') return 'Cannot change anything.';
  if (sandbox === 'workspace-write') {
    return approvals === 'ask' ? 'Edits and commands wait for you.' : 'Asks only to leave the sandbox.';
  }
  return approvals === 'ask' ? 'What you allow can reach all your files.' : 'Can do anything that you can.';
}

interface AccessPickerProps {
  levels: ProviderInfo['access'];
  value: Access;
  onChange(access: Access): void;
}

export function AccessPicker({ levels, value, onChange }: AccessPickerProps): ReactNode {
  return (
    <fieldset>
      <legend className="mb-1 text-xs font-medium text-muted">Access</legend>
      {levels.map(({ access, refusal }) => (
        <Choice
          key={describeAccess(access)}
          type="radio"
          name="access"
          checked={isSameAccess(access, value)}
          disabled={refusal !== null}
          hint={refusal ?? explain(access)}
          onChange={() => onChange(access)}
        >
          <span className="inline-block first-letter:uppercase">{describeAccess(access)}</span>
        </Choice>
      ))}
    </fieldset>
  );
}
