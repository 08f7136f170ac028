import { create } from 'zustand';
import type { HostStatus } from '../../shared/api/host.ts';
import type { SettingsState } from '../../shared/settings.ts';
import { shortFolder } from '../../shared/transcript/format.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';

export const useHost = create<{ status?: HostStatus; settings?: SettingsState }>(() => ({}));

export function followHost(onReveal: (runId: number) => void): void {
  void follow(['host', 'runs'], async () => {
    const status = await call('host.status');
    const { serial, runId } = status.reveal;
    const isNew = serial !== useHost.getState().status?.reveal.serial;
    useHost.setState({ status });
    if (isNew && runId !== null) onReveal(runId);
  });
  void follow(['settings'], async () => useHost.setState({ settings: await call('settings.get') }));
}

export function useShortFolder(folder: string): string {
  const home = useHost(({ status }) => status?.homeFolder);
  return home === undefined ? folder : shortFolder(folder, home);
}

/** Only the host can tell where a target's home is. */
export function expandHome(folder: string, target?: string): string {
  if (target) return folder.trim();
  return folder.trim().replace(/^~(?=$|[\\/])/, () => useHost.getState().status?.homeFolder ?? '~');
}
