import { create } from 'zustand';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { call } from '../../host/connection.ts';
import { deselectRuns } from '../../stores/panes.ts';
import { useRuns } from '../../stores/runs.ts';
import { counted } from '../../ui/format.ts';
import type { MenuItem } from '../../ui/menu.tsx';
import { announce, announceWithUndo, attempt } from '../../ui/toasts.tsx';
import { markRead } from '../attention/reading.ts';
import { clearPicks } from './picks.ts';
import { familiesOf, isAtWork, sectionOf } from './run-tree.ts';

export const useRunDialogs = create<{ renaming?: RunSummary; deleting?: RunSummary[] }>(() => ({}));

const idsOf = (runs: RunSummary[]): number[] => runs.map(({ id }) => id);

export function nameRuns(runs: RunSummary[]): string {
  return runs.length === 1 ? `“${runs[0]?.title}”` : counted(runs.length, 'run');
}

export async function archiveRuns(runs: RunSummary[]): Promise<void> {
  const ids = idsOf(runs);
  await call('runs.archive', { ids, archived: true });
  deselectRuns(ids);
  clearPicks();
  announceWithUndo(`Archived ${nameRuns(runs)}.`, async () => {
    await call('runs.archive', { ids, archived: false });
    await call('runs.pin', { ids: idsOf(runs.filter(({ pinned }) => pinned)), pinned: true });
    await markRead(idsOf(runs.filter(({ unread }) => unread)), false);
  });
}

/** Leaves whatever works, is pinned or needs the person. */
export function archiveFinished(runs: Iterable<RunSummary> = useRuns.getState().byId.values()): void {
  const finished = familiesOf(runs).filter((node) => sectionOf(node) === 'project' && !isAtWork(node));
  if (finished.length > 0) attempt(archiveRuns(finished.map(({ run }) => run)));
  else announce('No finished run is left to archive.');
}

export function markAllRead(): void {
  attempt(markRead(idsOf([...useRuns.getState().byId.values()].filter(({ unread }) => unread))));
}

/** What can be done with these runs, for a menu or the palette. */
export function runActions(runs: RunSummary[]): MenuItem[] {
  const ids = idsOf(runs);
  const resting = runs.filter(({ status }) => isResting(status));
  const isPinned = runs.every(({ pinned }) => pinned);
  const isUnread = runs.some(({ unread }) => unread);
  const isArchived = runs.every(({ archived }) => archived);
  const doing = (work: () => Promise<unknown>) => (): void => attempt(work().then(clearPicks));
  const items: (MenuItem | false)[] = [
    runs.length === 1 && { label: 'Rename…', onSelect: () => useRunDialogs.setState({ renaming: runs[0] }) },
    { label: isPinned ? 'Unpin' : 'Pin', onSelect: doing(() => call('runs.pin', { ids, pinned: !isPinned })) },
    resting.length > 0 &&
      !isArchived && {
        label: isUnread ? 'Mark as read' : 'Mark as unread',
        onSelect: doing(() => markRead(idsOf(resting), isUnread)),
      },
    resting.length > 0 && {
      label: isArchived ? 'Unarchive' : 'Archive',
      onSelect: doing(() => (isArchived ? call('runs.archive', { ids, archived: false }) : archiveRuns(resting))),
    },
    resting.length > 0 && {
      label: 'Delete…',
      isDestructive: true,
      onSelect: () => useRunDialogs.setState({ deleting: resting }),
    },
  ];
  return runs.length > 0 ? items.filter((item) => item !== false) : [];
}
