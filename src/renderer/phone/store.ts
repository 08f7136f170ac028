import { create } from 'zustand';
import type { DeviceView } from '../../shared/remote.ts';
import { call } from '../host/connection.ts';
import { follow, useFaults } from '../host/follow.ts';
import { followApprovals } from '../stores/approvals.ts';
import { useHost } from '../stores/host.ts';
import { useProviders } from '../stores/providers.ts';
import { followRuns, useRuns } from '../stores/runs.ts';
import { useRoute } from './route.ts';

const CONNECTING = 'Connecting…';

export const useDevice = create<{ view?: DeviceView }>(() => ({}));

export async function refreshDevice(): Promise<void> {
  useDevice.setState({ view: await call('device.get') });
}

function readShownRun(): void {
  const { name, value } = useRoute.getState();
  const run = name === 'run' ? useRuns.getState().byId.get(Number(value)) : undefined;
  // Offline, it stays unread, which is worth no message.
  if (run?.unread && !document.hidden) call('runs.markRead', { ids: [run.id] }).catch(() => {});
}

export function followHostAsDevice(): void {
  useFaults.setState({ approvals: CONNECTING });
  followApprovals();
  followRuns();
  useRuns.subscribe(readShownRun);
  useRoute.subscribe(readShownRun);
  document.addEventListener('visibilitychange', readShownRun);
  void follow(['remote', 'settings'], async () => {
    const [status, list] = await Promise.all([call('host.status'), call('providers.list'), refreshDevice()]);
    // An app on the Home Screen may stay open across an upgrade of Belay.
    if ((useHost.getState().status ?? status).version !== status.version) location.reload();
    useHost.setState({ status });
    useProviders.setState({ list });
  });
}

/** Whether the cards were fetched since the connection was last lost. */
export function useIsCurrent(): boolean {
  return useFaults(({ approvals }) => approvals === undefined);
}
