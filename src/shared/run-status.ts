export const LIVE_STATUSES = ['queued', 'running', 'waiting', 'idle'] as const;
export const ENDED_STATUSES = ['succeeded', 'blocked', 'failed', 'timed_out', 'cancelled', 'interrupted'] as const;
export const RUN_STATUSES = [...LIVE_STATUSES, ...ENDED_STATUSES] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];
export type EndedStatus = (typeof ENDED_STATUSES)[number];

export function hasEnded(status: RunStatus): status is EndedStatus {
  return (ENDED_STATUSES as readonly string[]).includes(status);
}

/** Whether no turn is under way or due. */
export function isResting(status: RunStatus): boolean {
  return hasEnded(status) || status === 'idle';
}

/** A status as a person reads it: a run that stays open says how its turn went. */
export type ShownStatus = RunStatus | 'done';

export function shownStatus({ status, interrupted }: { status: RunStatus; interrupted?: true }): ShownStatus {
  if (status !== 'idle') return status;
  return interrupted ? 'cancelled' : 'done';
}
