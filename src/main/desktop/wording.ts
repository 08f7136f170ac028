import type { ApprovalSummary } from '../../shared/approval.ts';
import type { RunSummary } from '../../shared/run.ts';
import { oneLine } from '../../shared/text.ts';
import { askerOf, STATUS_WORDS } from '../host/notices/wording.ts';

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
