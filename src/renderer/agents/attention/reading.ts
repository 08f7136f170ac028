import { call } from '../../host/connection.ts';
import { useNavigation } from '../../stores/navigation.ts';
import { deselectRuns, selectedRun, usePanes } from '../../stores/panes.ts';
import { useRuns } from '../../stores/runs.ts';
import { attempt } from '../../ui/toasts.tsx';
import { followPresence, isLooking } from './presence.ts';

export function markRead(ids: number[], read = true): Promise<void> {
  // The selected run would be read again at once.
  if (!read) deselectRuns(ids);
  return call('runs.markRead', { ids, read });
}

/** A run is read when its pane is the selected one and the person is at the window. */
export function followReading(): void {
  let told: unknown;
  function readSelected(): void {
    const run = selectedRun();
    if (!run?.unread || run === told || useNavigation.getState().screen !== 'agents' || !isLooking()) return;
    told = run;
    attempt(markRead([run.id]));
  }
  followPresence(readSelected);
  for (const store of [useRuns, usePanes, useNavigation]) store.subscribe(readSelected);
}
