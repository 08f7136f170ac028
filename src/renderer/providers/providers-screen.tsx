import { type ReactNode, useEffect } from 'react';
import { showProviders, useShownMachine } from '../stores/navigation.ts';
import { useStatuses } from '../stores/provider-statuses.ts';
import { findNewProviders } from '../stores/providers.ts';
import { useKnownTarget } from '../stores/targets.ts';
import { MachineSelect } from '../targets/machine-select.tsx';
import { useKeptScroll } from '../ui/kept.ts';
import { attempt } from '../ui/toasts.tsx';
import { ProviderCard } from './provider-card.tsx';
import { Unreachable } from './unreachable.tsx';

export function ProvidersScreen(): ReactNode {
  const scroller = useKeptScroll('providers');
  const target = useKnownTarget(useShownMachine((state) => state.target));
  const providers = useStatuses(target);
  useEffect(() => attempt(findNewProviders()), []);
  const failure = providers.find(({ status }) => status?.unreachable)?.status?.problem;
  return (
    <div ref={scroller} className="flex-1 overflow-y-auto">
      <div className="mx-auto max-w-4xl space-y-3 p-5">
        <div className="flex items-end gap-4">
          <p className="flex-3 text-muted">
            Belay runs the agent CLIs on {target ?? 'your computer'}. Each signs in by itself, and checking one spends
            no tokens.
          </p>
          <MachineSelect value={target} onChange={showProviders} />
        </div>
        {target && failure ? (
          <Unreachable key={target} target={target} problem={failure} />
        ) : (
          providers.map(({ info, status }) => (
            <ProviderCard key={`${info.id} ${target}`} info={info} status={status} target={target} />
          ))
        )}
      </div>
    </div>
  );
}
