import { APPROVAL_HEADINGS, type ApprovalSummary } from '../../shared/approval.ts';
import type { RunStatus, RunSummary } from '../../shared/run.ts';
import { onMachine } from '../../shared/target.ts';
import { oneLine } from '../../shared/text.ts';

export interface Notice {
  title: string;
  body: string;
}

const STATUS_WORDS: Record<RunStatus, string> = {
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

function askerOf({ provider, subAgent, target }: ApprovalSummary): string {
  return (subAgent ? `${oneLine(subAgent, 30)} (sub-agent of ${provider})` : provider) + onMachine({ target });
}

export function approvalNotice(approval: ApprovalSummary): Notice {
  return {
    title: `${APPROVAL_HEADINGS[approval.kind]}: ${askerOf(approval)}`,
    body: `${oneLine(approval.summary, 160)}\n${oneLine(approval.runTitle, 60)}`,
  };
}

/** How the latest turn ended; nothing while it goes on, or if someone stopped it and so knows already. */
export function endNotice(run: RunSummary): Notice | undefined {
  if (['queued', 'running', 'waiting', 'cancelled'].includes(run.status)) return undefined;
  const idleOutcome = run.error ? 'Did not finish' : STATUS_WORDS.succeeded;
  const denied = run.denied.length > 0 ? `Denied: ${run.denied.join(', ')}` : undefined;
  const more = run.warnings.length > 1 ? ` (+${run.warnings.length - 1})` : '';
  const warning = run.warnings.length > 0 ? `Warning${more}: ${run.warnings.at(-1)}` : undefined;
  const caveats = [run.error?.message ?? denied, warning].flatMap((text) => (text ? oneLine(text, 160) : []));
  return {
    title: `${run.status === 'idle' ? idleOutcome : STATUS_WORDS[run.status]}: ${run.provider}`,
    body: [oneLine(run.title, 60), ...caveats].join('\n'),
  };
}

/** Linux notification servers read the body as markup, with links and images. */
export function plainBody(body: string, platform: NodeJS.Platform): string {
  return platform === 'linux' ? body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') : body;
}

/** In a menu a lone `&` marks a shortcut key and vanishes. */
function menuLabel(text: string): string {
  return text.replaceAll('&', '&&');
}

export function approvalLabel(approval: ApprovalSummary): string {
  return menuLabel(`${askerOf(approval)}: ${oneLine(approval.summary, 50)}`);
}

export function runLabel(run: RunSummary): string {
  return menuLabel(`${STATUS_WORDS[run.status]} · ${run.provider} · ${oneLine(run.title, 40)}`);
}

export function waitingLabel(count: number): string {
  return count === 1 ? '1 approval waiting' : `${count || 'No'} approvals waiting`;
}
