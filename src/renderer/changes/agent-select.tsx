import type { ReactNode } from 'react';
import type { AgentChoice } from '../stores/new-agent-form.ts';
import { describeStatus, isUsable, type useStatuses } from '../stores/provider-statuses.ts';
import { Select } from '../ui/field.tsx';

interface AgentSelectProps {
  label: string;
  providers: ReturnType<typeof useStatuses>;
  value: AgentChoice;
  onChange(value: AgentChoice): void;
}

/** Two fields of a row: a provider, and one of its models. */
export function AgentSelect({ label, providers, value, onChange }: AgentSelectProps): ReactNode {
  const models = providers.find(({ info }) => info.id === value.provider)?.status?.models ?? [];
  return (
    <>
      <Select
        label={label}
        value={value.provider}
        options={providers.map(({ info, status }) => ({
          value: info.id,
          label: isUsable(status) ? info.label : `${info.label} (${describeStatus(status)})`,
        }))}
        onChange={(provider) => onChange({ provider })}
      />
      <Select
        label={`${label}’s model`}
        value={value.model ?? ''}
        options={[{ value: '', label: 'Default' }, ...models.map(({ id, label }) => ({ value: id, label }))]}
        onChange={(model) => onChange({ ...value, model: model || undefined })}
      />
    </>
  );
}
