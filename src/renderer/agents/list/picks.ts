import { create } from 'zustand';
import type { RunSummary } from '../../../shared/run.ts';
import { selectedRun } from '../../stores/panes.ts';
import { useRuns } from '../../stores/runs.ts';
import { IS_MAC } from '../../ui/shortcut.ts';

/** The runs that are chosen to be acted on together. A range is measured from `anchor`. */
export const usePicks = create<{ ids: number[]; anchor?: number }>(() => ({ ids: [] }));

export function clearPicks(): void {
  if (usePicks.getState().ids.length > 0) usePicks.setState({ ids: [], anchor: undefined });
}

export function runIdAt(element: Element | null): number | undefined {
  const row = element?.closest<HTMLElement>('[data-run]');
  return row ? Number(row.dataset.run) : undefined;
}

/** In the order in which the person sees them. */
export function listedRunIds(): number[] {
  return [...document.querySelectorAll('[data-run]')].flatMap((row) => runIdAt(row) ?? []);
}

export function pickRange(from: number, to: number): void {
  const listed = listedRunIds();
  const anchor = [usePicks.getState().anchor, from].find((id) => id !== undefined && listed.includes(id)) ?? to;
  const ends = [listed.indexOf(anchor), listed.indexOf(to)];
  usePicks.setState({ ids: listed.slice(Math.min(...ends), Math.max(...ends) + 1), anchor });
}

/** As in a file manager. Returns false for a plain click, which picks nothing. */
export function pickByClick(id: number, keys: Pick<MouseEvent, 'shiftKey' | 'ctrlKey' | 'metaKey'>): boolean {
  const selected = selectedRun()?.id;
  if (keys.shiftKey) {
    pickRange(selected ?? id, id);
  } else if (IS_MAC ? keys.metaKey : keys.ctrlKey) {
    const { ids } = usePicks.getState();
    usePicks.setState({ ids: ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id], anchor: id });
  } else {
    clearPicks();
    return false;
  }
  return true;
}

export function pickedRuns(): RunSummary[] {
  return usePicks.getState().ids.flatMap((id) => useRuns.getState().byId.get(id) ?? []);
}

/** What an action on this run's row is meant for. */
export function subjectsOf(run: RunSummary): RunSummary[] {
  return usePicks.getState().ids.includes(run.id) ? pickedRuns() : [run];
}
