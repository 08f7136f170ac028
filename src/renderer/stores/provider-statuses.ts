import { useEffect, useMemo } from 'react';
import { type ProviderInfo, type ProviderStatus, providerKey } from '../../shared/provider.ts';
import { membersOf } from '../../shared/target.ts';
import { attempt } from '../ui/toasts.tsx';
import { checkProviders, useProviders } from './providers.ts';
import { useTargets } from './targets.ts';

/** Every provider, with its status once that has been checked. In a pool, that of a member that can run it. */
export function useStatuses(target?: string): { info: ProviderInfo; status: ProviderStatus | undefined }[] {
  const { list, statuses } = useProviders();
  const targets = useTargets();
  const machines = useMemo(() => (target ? membersOf(targets, target) : [undefined]), [targets, target]);
  useEffect(() => {
    const ids = list.map(({ id }) => id);
    for (const machine of machines) attempt(checkProviders(ids, false, machine));
  }, [list, machines]);
  return list.map((info) => {
    const known = machines.map((machine) => statuses[providerKey(info.id, machine)]);
    const status = known.find(isUsable) ?? known.find((each) => !each?.unreachable) ?? known[0];
    // What a provider can enforce depends on the machine's system.
    return { info: { ...info, access: status?.access ?? info.access }, status };
  });
}

export function isUsable(status: ProviderStatus | undefined): boolean {
  return status?.installed === true && status.supported && status.signedIn !== false;
}

export function describeStatus(status: ProviderStatus | undefined): string {
  if (!status) return 'checking…';
  if (status.unreachable) return 'out of reach';
  if (!status.installed) return 'not installed';
  if (!status.supported) return 'cannot be used';
  return status.signedIn === false ? 'signed out' : 'ready';
}
