import type { ReactNode } from 'react';
import { useProviderLabel, useProviders } from '../stores/providers.ts';
import { Select } from '../ui/field.tsx';

interface QuotaChoiceProps {
  value: string | undefined;
  /** What holds when nothing is chosen. */
  unset: string;
  /** A provider that cannot be moved to. */
  except?: string;
  onChange(choice: string | undefined): void;
}

const OWN_LABELS = new Map([
  ['stop', 'Stop'],
  ['wait', 'Wait for the reset, then go on'],
]);

export function QuotaChoiceName({ choice }: { choice: string }): ReactNode {
  const provider = useProviderLabel(choice);
  return OWN_LABELS.get(choice) ?? `Move to ${provider}`;
}

export function QuotaChoice({ value, unset, except, onChange }: QuotaChoiceProps): ReactNode {
  const providers = useProviders(({ list }) => list);
  const moves = providers
    .filter(({ id }) => id !== except || id === value)
    .map(({ id, label }) => ({ value: id, label: `Move to ${label}` }));
  return (
    <Select
      label="When the quota is spent"
      value={value ?? ''}
      options={[{ value: '', label: unset }, ...[...OWN_LABELS].map(([value, label]) => ({ value, label })), ...moves]}
      onChange={(choice) => onChange(choice || undefined)}
    />
  );
}
