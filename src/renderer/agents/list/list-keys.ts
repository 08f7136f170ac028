import type { KeyboardEvent } from 'react';
import { isResting } from '../../../shared/run-status.ts';
import { useRuns } from '../../stores/runs.ts';
import { isShortcut } from '../../ui/shortcut.ts';
import { attempt } from '../../ui/toasts.tsx';
import { clearPicks, listedRunIds, pickRange, runIdAt, subjectsOf, usePicks } from './picks.ts';
import { archiveRuns, useRunDialogs } from './run-actions.ts';

/** Returns whether the key meant something. */
function act(event: KeyboardEvent<HTMLElement>, target: HTMLElement): boolean {
  const { key, shiftKey } = event;
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-row]')];
  const at = rows.indexOf(target);
  if (at < 0 && !(key === 'ArrowDown' && target.matches('input'))) return false;
  const run = useRuns.getState().byId.get(runIdAt(target) ?? 0);
  const steps: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 };
  if (key in steps) {
    const next = rows[steps[key] ?? at] ?? target;
    const to = runIdAt(next);
    next.focus();
    if (shiftKey && to !== undefined) pickRange(run?.id ?? to, to);
  } else if (key === 'Escape') {
    clearPicks();
  } else if (isShortcut(event, { key: 'A' })) {
    usePicks.setState({ ids: listedRunIds() });
  } else if (run && key === 'F2') {
    useRunDialogs.setState({ renaming: run });
  } else if (run && (key === 'Delete' || key === 'Backspace') && !event.repeat) {
    const resting = subjectsOf(run).filter(({ status }) => isResting(status));
    if (resting.length === 0) return false;
    if (shiftKey) {
      useRunDialogs.setState({ deleting: resting });
    } else {
      const stays = (row: HTMLElement): boolean => !resting.some(({ id }) => id === runIdAt(row));
      (rows.slice(at).find(stays) ?? rows.findLast(stays))?.focus();
      attempt(archiveRuns(resting));
    }
  } else {
    return false;
  }
  return true;
}

/** The keys of a row that has the focus. */
export function onListKey(event: KeyboardEvent<HTMLElement>): void {
  if (event.target instanceof HTMLElement && act(event, event.target)) event.preventDefault();
}
