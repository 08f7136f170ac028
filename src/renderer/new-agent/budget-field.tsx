import type { ReactNode } from 'react';
import { useHost } from '../stores/host.ts';
import { useForm } from '../stores/new-agent-form.ts';
import { formatTokens } from '../ui/format.ts';
import { TextField } from '../ui/text-field.tsx';

export function BudgetField(): ReactNode {
  const maxTokens = useForm((form) => form.maxTokens);
  const byDefault = useHost(({ settings }) => settings?.values.maxTokens);
  return (
    <TextField
      label="Token budget"
      type="number"
      min={1}
      max={Number.MAX_SAFE_INTEGER}
      title="For the run and all that it delegates. At the limit it waits for you."
      placeholder={byDefault ? formatTokens(byDefault) : 'No limit'}
      value={maxTokens}
      onChange={(text) => useForm.setState({ maxTokens: text })}
    />
  );
}
