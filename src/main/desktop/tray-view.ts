import { hasEnded } from '../../shared/run-status.ts';
import type { Overview } from '../host/notices/overview.ts';
import { approvalLabel, runLabel, waitingLabel } from './wording.ts';

/** A row without a run is only a caption. */
export interface TrayRow {
  label: string;
  runId?: number;
}

export interface TrayView {
  /** A file in `resources/icons`. */
  icon: string;
  /** Text beside the icon, which only macOS shows. */
  title: string;
  tooltip: string;
  sections: TrayRow[][];
}

const MAX_ROWS = 12;

function capped(rows: TrayRow[]): TrayRow[] {
  return rows.length > MAX_ROWS ? [...rows.slice(0, MAX_ROWS), { label: `and ${rows.length - MAX_ROWS} more` }] : rows;
}

function iconFor(waiting: number, platform: NodeJS.Platform): string {
  if (platform === 'darwin') return 'trayTemplate.png';
  return waiting === 0 ? 'tray.png' : `tray-${waiting > 9 ? 'many' : waiting}.png`;
}

export function trayView(
  { approvals, runs }: Pick<Overview, 'approvals' | 'runs'>,
  platform: NodeJS.Platform,
): TrayView {
  const waiting = waitingLabel(approvals.length);
  const runRows = (ended: boolean): TrayRow[] =>
    capped(
      runs.filter((run) => hasEnded(run.status) === ended).map((run) => ({ label: runLabel(run), runId: run.id })),
    );
  const approvalRows = capped(approvals.map((approval) => ({ label: approvalLabel(approval), runId: approval.runId })));
  return {
    icon: iconFor(approvals.length, platform),
    title: approvals.length > 0 ? String(approvals.length) : '',
    tooltip: `Belay: ${waiting.toLowerCase()}`,
    sections: [[{ label: waiting }, ...approvalRows], runRows(false), runRows(true)].filter((rows) => rows.length > 0),
  };
}
