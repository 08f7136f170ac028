import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { type AgentChoice, useForm } from '../../stores/new-agent-form.ts';
import { isUsable, useStatuses } from '../../stores/provider-statuses.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { AgentSelect } from '../agent-select.tsx';

const MAX_RIVALS = 7;

/** The part of New agent that gives its prompt to more agents. `provider` is that of the first. */
export function RivalFields({ provider, target }: { provider: string; target?: string }): ReactNode {
  const { rivals } = useForm();
  const providers = useStatuses(target);
  const set = (next: AgentChoice[]): void => void useForm.setState({ rivals: next });
  const taken = [provider, ...rivals.map((rival) => rival.provider)];
  const unused = providers.find(({ info, status }) => isUsable(status) && !taken.includes(info.id));
  return (
    <div className="space-y-1.5">
      {rivals.map((rival, at) => (
        <div key={at} className="flex items-end gap-3">
          <AgentSelect
            label={`Agent ${at + 2}`}
            providers={providers}
            value={rival}
            onChange={(next) => set(rivals.with(at, next))}
          />
          <IconButton
            icon={X}
            label={`Remove agent ${at + 2}`}
            className="mb-1"
            onClick={() => set(rivals.toSpliced(at, 1))}
          />
        </div>
      ))}
      {rivals.length < MAX_RIVALS && (
        <Button
          look="quiet"
          className="-ml-1.5"
          onClick={() => set([...rivals, { provider: unused?.info.id ?? provider }])}
        >
          <Plus size={13} />
          Compare with another agent
        </Button>
      )}
    </div>
  );
}
