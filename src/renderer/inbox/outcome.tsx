import type { ReactNode } from 'react';
import type { ApprovalOutcome, DecisionRecord } from '../../shared/approval.ts';
import { clip } from '../../shared/text.ts';
import { withoutFolder } from '../../shared/transcript/format.ts';
import { Mark } from '../ui/mark.tsx';

export const OUTCOME_LABELS = { allowed: 'Allowed', denied: 'Denied', withdrawn: 'Withdrawn' } as const;
const STATES = { allowed: 'succeeded', denied: 'failed', withdrawn: 'cancelled' } as const;

export function OutcomeMark({ outcome, labelled }: { outcome: ApprovalOutcome; labelled?: boolean }): ReactNode {
  return <Mark state={STATES[outcome]} label={labelled ? OUTCOME_LABELS[outcome] : undefined} />;
}

/** For a list. The export has the summary whole. */
export function shortSummary({ kind, summary, cwd }: DecisionRecord): string {
  return clip(kind === 'edit' ? withoutFolder(summary, cwd) : summary, 1000);
}
