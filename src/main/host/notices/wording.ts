import type { ApprovalSummary } from '../../../shared/approval.ts';
import { projectFolder } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import type { RunStatus } from '../../../shared/run-status.ts';
import { onMachine } from '../../../shared/target.ts';
import { oneLine } from '../../../shared/text.ts';
import { numbered } from '../../../shared/watched.ts';

/** What a person is told, with credentials masked. `notifyCommand` gets it as JSON. */
export interface Notice {
  event: 'approval' | 'turn-end';
  title: string;
  body: string;
  runId: number;
  runTitle: string;
  provider: string;
  /** The folder in the user's checkout. */
  project: string;
  approvalId?: number;
  status?: RunStatus;
}

export const STATUS_WORDS: Record<RunStatus, string> = {
  queued: 'Queued',
  running: 'Running',
  waiting: 'Waiting for you',
  idle: 'Idle',
  succeeded: 'Finished',
  blocked: 'Blocked',
  failed: 'Failed',
  timed_out: 'Timed out',
  cancelled: 'Stopped',
  interrupted: 'Interrupted',
};

const ASKS: Record<ApprovalSummary['kind'], string> = {
  command: 'wants to run a command',
  edit: 'wants to edit a file',
  tool: 'wants to use a tool',
  host: 'wants to reach a host',
  question: 'has a question',
  plan: 'has a plan to approve',
  access: 'wants wider access',
  budget: 'wants to spend more tokens',
};

export function askerOf({ provider, subAgent, target }: ApprovalSummary): string {
  return (subAgent ? `${oneLine(subAgent, 30)} (sub-agent of ${provider})` : provider) + onMachine({ target });
}

function nameOf({ runId, runTitle, project }: Pick<Notice, 'runId' | 'runTitle' | 'project'>): string {
  const folder = project.split(/[\\/]/).findLast(Boolean) ?? project;
  return `${oneLine(folder, 30)} · ${numbered(runId, oneLine(runTitle, 60))}`;
}

export function approvalNotice(approval: ApprovalSummary): Notice {
  const { id: approvalId, runId, runTitle, provider, project } = approval;
  return {
    event: 'approval',
    title: `${askerOf(approval)} ${ASKS[approval.kind]}`,
    body: `${oneLine(approval.summary, 160)}\n${nameOf(approval)}`,
    ...{ runId, runTitle, provider, project, approvalId },
  };
}

/** How the latest turn ended; nothing while it goes on, or if someone stopped it and so knows already. */
export function endNotice(run: RunSummary, answer: string | null): Notice | undefined {
  if (['queued', 'running', 'waiting', 'cancelled'].includes(run.status)) return undefined;
  const idleOutcome = run.error ? 'Did not finish' : STATUS_WORDS.succeeded;
  const denied = run.denied.length > 0 ? `Denied: ${run.denied.join(', ')}` : undefined;
  const more = run.warnings.length > 1 ? ` (+${run.warnings.length - 1})` : '';
  const warning = run.warnings.length > 0 ? `Warning${more}: ${run.warnings.at(-1)}` : undefined;
  const about = { runId: run.id, runTitle: run.title, provider: run.provider, project: projectFolder(run) };
  // A notification shows only its first lines, so the answer comes after what must not be missed.
  const lines = [run.error?.message ?? denied, warning, !run.error && answer].flatMap((text) =>
    text ? oneLine(text, 160) : [],
  );
  return {
    event: 'turn-end',
    title: `${run.status === 'idle' ? idleOutcome : STATUS_WORDS[run.status]}: ${run.provider}`,
    body: [nameOf(about), ...lines].join('\n'),
    ...about,
    status: run.status,
  };
}
