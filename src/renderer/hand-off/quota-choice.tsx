import type { ReactNode } from 'react';
import { useProviders } from '../stores/providers.ts';
import { Select } from '../ui/field.tsx';

interface QuotaChoiceProps {
  value: string | undefined;
  /** What holds when nothing is chosen. */
  unset: string;
  /** A provider that cannot be moved to. */
  except?: string;
  onChange(choice: string | undefined): void;
}

export function QuotaChoice({ value, unset, except, onChange }: QuotaChoiceProps): ReactNode {
  const providers = useProviders(({ list }) => list);
  const moves = providers
    .filter(({ id }) => id !== except)
    .map(({ id, label }) => ({ value: id, label: `Move to ${label}` }));
  return (
    <Select
      label="When the quota is spent"
      value={value ?? ''}
      options={[
        { value: '', label: unset },
        { value: 'stop', label: 'Stop' },
        { value: 'wait', label: 'Wait for the reset, then go on' },
        ...moves,
      ]}
      onChange={(choice) => onChange(choice || undefined)}
    />
  );
}
