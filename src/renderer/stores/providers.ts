import { create } from 'zustand';
import type { ProviderInfo, ProviderStatus } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';
import { attempt } from '../ui/toasts.tsx';

interface ProvidersState {
  list: ProviderInfo[];
  /** Only of providers that something has asked about, since a check starts the CLI. */
  statuses: Record<string, ProviderStatus>;
  /** Ids of the providers whose queue waits for a sign-in. */
  paused: string[];
}

export const useProviders = create<ProvidersState>(() => ({ list: [], statuses: {}, paused: [] }));

/** By provider. A slow check must not overwrite one that was asked for after it. */
const latestCheck = new Map<string, Promise<ProviderStatus>>();

export async function checkProviders(ids: string[], refresh = false): Promise<void> {
  await Promise.all(
    ids.map(async (provider) => {
      const check = call('providers.status', { provider, refresh });
      latestCheck.set(provider, check);
      const status = await check;
      if (latestCheck.get(provider) !== check) return;
      useProviders.setState(({ statuses }) => ({ statuses: { ...statuses, [provider]: status } }));
    }),
  );
}

export function followProviders(): void {
  void follow(['providers', 'settings'], async () => {
    const [list, paused] = await Promise.all([call('providers.list'), call('providers.paused')]);
    useProviders.setState({ list, paused });
    // Not awaited: one CLI that is slow to answer must not hold up news of the others.
    attempt(checkProviders(list.map(({ id }) => id).filter((id) => latestCheck.has(id))));
  });
}

export function useProviderLabel(provider: string): string {
  return useProviders(({ list }) => list.find(({ id }) => id === provider)?.label ?? provider);
}
