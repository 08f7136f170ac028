import { create } from 'zustand';
import type { ProviderInfo, ProviderStatus } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';

interface ProvidersState {
  list: ProviderInfo[];
  /** Only of providers that something has asked about, since a check starts the CLI. */
  statuses: Record<string, ProviderStatus>;
}

export const useProviders = create<ProvidersState>(() => ({ list: [], statuses: {} }));

export async function checkProviders(ids: string[], refresh = false): Promise<void> {
  await Promise.all(
    ids.map(async (provider) => {
      const status = await call('providers.status', { provider, refresh });
      useProviders.setState(({ statuses }) => ({ statuses: { ...statuses, [provider]: status } }));
    }),
  );
}

export function followProviders(): void {
  void follow(['providers', 'settings'], async () => {
    const list = await call('providers.list');
    useProviders.setState({ list });
    await checkProviders(list.map(({ id }) => id).filter((id) => id in useProviders.getState().statuses));
  });
}

export function useProviderLabel(provider: string): string {
  return useProviders(({ list }) => list.find(({ id }) => id === provider)?.label ?? provider);
}
