import type { RunSummary } from '../../shared/run.ts';
import { isResting, shownStatus } from '../../shared/run-status.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';

export interface News {
  text: string;
  /** Whether the run's answer should be read after it. */
  withAnswer: boolean;
}

/** What to say of a change in a run. Every step of the selected one is told, and of the others only that they stop. */
export function newsOf(before: RunSummary | undefined, run: RunSummary, isSelected: boolean): News | undefined {
  if (!before) return undefined;
  const { id, title, status, progress, error } = run;
  const name = isSelected ? '' : `${title}, run ${id}: `;
  const isNewTurn = progress.turns !== before.progress.turns;
  if (isResting(status)) {
    if (isResting(before.status) && !isNewTurn) return undefined;
    const text = `${name}${STATUS_LABELS[shownStatus(run)]}. ${error?.message ?? ''}`.trim();
    return { text, withAnswer: isSelected && !error };
  }
  if (status === 'waiting' && (before.status !== 'waiting' || progress.action !== before.progress.action)) {
    return { text: `${name}${progress.action ?? STATUS_LABELS.waiting}`, withAnswer: false };
  }
  const hasStepped = isSelected && progress.steps > before.progress.steps;
  return hasStepped && progress.lastTool ? { text: progress.lastTool, withAnswer: false } : undefined;
}
