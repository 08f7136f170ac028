import { setTimeout as pause } from 'node:timers/promises';
import type { HostStatus } from '../../../shared/api/host.ts';
import type { Call } from '../../../shared/api/index.ts';
import type { ApprovalSummary } from '../../../shared/approval.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { hasEnded } from '../../../shared/run-status.ts';
import type { SettingsState } from '../../../shared/settings.ts';

/** What the tray, the notifications and the window's frame need to know of the host. */
export interface Overview {
  status: HostStatus;
  settings: SettingsState;
  approvals: ApprovalSummary[];
  /** Every live run and the latest ended ones, newest first. */
  runs: RunSummary[];
  /** The runs that changed since the previous overview. */
  changed: RunSummary[];
}

const ENDED_RUNS_KEPT = 5;
/** Busy agents change their runs far more often than a tray needs to be redrawn. */
const PAUSE_MS = 100;
const RETRY_MS = 2000;

export function mergeRuns(known: RunSummary[], changed: RunSummary[]): RunSummary[] {
  const byId = new Map([...known, ...changed].map((run) => [run.id, run]));
  const runs = [...byId.values()].filter((run) => !run.closed).sort((a, b) => b.id - a.id);
  const latestEnded = runs
    .filter((run) => hasEnded(run.status))
    .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0))
    .slice(0, ENDED_RUNS_KEPT);
  return runs.filter((run) => !hasEnded(run.status) || latestEnded.includes(run));
}

/** Calls `show` now and after each change, until `signal` aborts. */
export async function followHost(
  call: Call,
  report: (error: unknown) => void,
  show: (overview: Overview) => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  let seen = { host: -1, runs: -1, approvals: -1, settings: -1 };
  let runs: RunSummary[] = [];
  let since = 0;
  while (!signal?.aborted) {
    try {
      const now = await call('host.watch', seen);
      if (signal?.aborted) return;
      const [status, settings, approvals, changes] = await Promise.all([
        call('host.status'),
        call('settings.get'),
        call('approvals.summaries'),
        call('runs.updates', { since }),
      ]);
      seen = { host: now.host, runs: now.runs, approvals: now.approvals, settings: now.settings };
      since = changes.cursor;
      runs = mergeRuns(runs, changes.runs);
      await show({ status, settings, approvals, runs, changed: changes.runs });
      await pause(PAUSE_MS);
    } catch (error) {
      // If the host has gone, the app exits during this pause and there is nothing to report.
      await pause(RETRY_MS);
      if (!signal?.aborted) report(error);
    }
  }
}
