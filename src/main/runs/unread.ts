import type { Run } from '../../shared/run.ts';
import { shownStatus } from '../../shared/run-status.ts';

/** Whether a person has yet to hear of the turn that just ended. Whoever stopped it knows, and a delegate reports to its parent. */
export function isNews(run: Run): boolean {
  return run.parentId === null && !['cancelled', 'interrupted'].includes(shownStatus(run));
}

/** Whether a reply to a program settles it. What a person started waits for the person, whoever else has looked. */
export function isReadByReport({ unread, starter }: Run): boolean {
  return unread === true && starter.kind !== 'window' && starter.kind !== 'device';
}
