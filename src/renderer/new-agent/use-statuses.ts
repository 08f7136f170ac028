import { useEffect } from 'react';
import type { ProviderInfo, ProviderStatus } from '../../shared/provider.ts';
import { checkProviders, useProviders } from '../stores/providers.ts';
import { attempt } from '../ui/toasts.tsx';

/** Every provider, with its status once that has been checked. */
export function useStatuses(): { info: ProviderInfo; status: ProviderStatus | undefined }[] {
  const { list, statuses } = useProviders();
  useEffect(() => attempt(checkProviders(list.map(({ id }) => id))), [list]);
  return list.map((info) => ({ info, status: statuses[info.id] }));
}

export function isUsable(status: ProviderStatus | undefined): boolean {
  return status?.installed === true && status.supported && status.signedIn !== false;
}

export function describeStatus(status: ProviderStatus | undefined): string {
  if (!status) return 'checking…';
  if (!status.installed) return 'not installed';
  if (!status.supported) return 'cannot be used';
  return status.signedIn === false ? 'signed out' : 'ready';
}
