import type { ReactNode } from 'react';
import { useStatuses } from '../new-agent/use-statuses.ts';
import { ProviderCard } from './provider-card.tsx';

export function ProvidersScreen(): ReactNode {
  const providers = useStatuses();
  return (
    <div className="flex-1 overflow-y-auto">
      <div className="mx-auto max-w-4xl space-y-3 p-5">
        <p className="text-muted">
          Belay runs the agent CLIs on your computer. Each signs in by itself, and checking one spends no tokens.
        </p>
        {providers.map(({ info, status }) => (
          <ProviderCard key={info.id} info={info} status={status} />
        ))}
      </div>
    </div>
  );
}
