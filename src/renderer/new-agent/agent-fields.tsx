import type { ReactNode } from 'react';
import type { ProviderInfo, ProviderStatus } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useForm } from '../stores/new-agent-form.ts';
import { Select } from '../ui/field.tsx';
import { ErrorText } from '../ui/text.tsx';
import { BudgetField } from './budget-field.tsx';

const DEFAULT = { value: '', label: 'Default' };

export function ProviderNotes({ info, status }: { info: ProviderInfo; status: ProviderStatus | undefined }): ReactNode {
  const problem = status?.problem ?? (status?.installed === false ? info.installHint : null);
  return (
    <div className="min-h-4 space-y-1 text-xs wrap-anywhere">
      {status?.payer && <p className="text-muted">Paid for by: {status.payer}</p>}
      {problem && <p className="text-bad">{problem}</p>}
      {info.notice && <p className="rounded-md bg-ask-wash px-2.5 py-1.5 text-ask">{info.notice}</p>}
    </div>
  );
}

export function AgentFields({ provider, status }: { provider: string; status: ProviderStatus | undefined }): ReactNode {
  const { model, effort, role } = useForm();
  const { value: roles = [], error } = useFetched({ provider, target: status?.target }, (cli) =>
    call('providers.agents', cli),
  );
  const models = status?.models ?? [];
  const efforts = models.find(({ id, isDefault }) => (model ? id === model : isDefault))?.efforts ?? [];
  function chooseRole(wanted: string): void {
    const chosen = roles.find(({ name }) => name === wanted);
    // A level that was picked for other work must not outlast the choice of a reviewer.
    useForm.setState({ role: chosen, ...(chosen?.readOnly && { access: undefined }) });
  }
  return (
    <div>
      <div className="flex gap-3">
        <Select
          label="Model"
          value={model}
          options={[DEFAULT, ...models.map(({ id, label }) => ({ value: id, label }))]}
          onChange={(value) => useForm.setState({ model: value, effort: '' })}
        />
        <Select
          label="Effort"
          value={effort}
          options={[DEFAULT, ...efforts.map((value) => ({ value, label: value }))]}
          onChange={(value) => useForm.setState({ effort: value })}
        />
        <Select
          label="Role"
          value={role?.name ?? ''}
          options={[{ value: '', label: 'None' }, ...roles.map(({ name }) => ({ value: name, label: name }))]}
          onChange={chooseRole}
        />
        <BudgetField />
      </div>
      {error && <ErrorText>The roles cannot be listed. {error}</ErrorText>}
      {role?.description && <p className="mt-1 line-clamp-2 text-xs text-muted">{role.description}</p>}
    </div>
  );
}
