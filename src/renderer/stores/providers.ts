import { create } from 'zustand';
import { type ProviderInfo, type ProviderStatus, providerKey } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';
import { attempt } from '../ui/toasts.tsx';

interface ProvidersState {
  list: ProviderInfo[];
  /** By `providerKey`. Only of providers that something has asked about, since a check starts the CLI. */
  statuses: Record<string, ProviderStatus>;
  /** Keys of the providers whose queue waits for a sign-in. */
  paused: string[];
}

export const useProviders = create<ProvidersState>(() => ({ list: [], statuses: {}, paused: [] }));

/** By provider. A slow check must not overwrite one that was asked for after it. */
const latestCheck = new Map<string, Promise<ProviderStatus>>();

export async function checkProviders(ids: string[], refresh = false, target?: string): Promise<void> {
  await Promise.all(
    ids.map(async (provider) => {
      const key = providerKey(provider, target);
      const check = call('providers.status', { provider, refresh, target });
      latestCheck.set(key, check);
      const status = await check;
      if (latestCheck.get(key) !== check) return;
      useProviders.setState(({ statuses }) => ({ statuses: { ...statuses, [key]: status } }));
    }),
  );
}

/** Nothing tells the host when a CLI is installed. */
export async function findNewProviders(): Promise<void> {
  const list = await call('providers.list');
  if (list.length !== useProviders.getState().list.length) useProviders.setState({ list });
}

export function followProviders(): void {
  void follow(['providers', 'settings'], async () => {
    const [list, paused] = await Promise.all([call('providers.list'), call('providers.paused')]);
    useProviders.setState({ list, paused });
    // A target is asked again only by a view that shows it, since asking connects.
    // Not awaited: one CLI that is slow to answer must not hold up news of the others.
    attempt(checkProviders(list.map(({ id }) => id).filter((id) => latestCheck.has(id))));
  });
}

export function useProviderLabel(provider: string): string {
  return useProviders(({ list }) => list.find(({ id }) => id === provider)?.label ?? provider);
}
