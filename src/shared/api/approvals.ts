import { z } from 'zod';
import { type Approval, type ApprovalSummary, Decision, type DecisionRecord } from '../approval.ts';
import { returns } from './method.ts';

export const approvalsApi = {
  /** Oldest first. */
  'approvals.pending': returns<Approval[]>()(z.void()),
  /** The same cards, with credentials masked even for the window. */
  'approvals.summaries': returns<ApprovalSummary[]>()(z.void()),
  /** The first answer wins; a later one is an error. */
  'approvals.decide': returns<void>()(z.strictObject({ id: z.number().int(), decision: Decision })),
  /** Newest first. */
  'approvals.log': returns<DecisionRecord[]>()(
    z.strictObject({
      runId: z.number().int().optional(),
      outcome: z.enum(['allowed', 'denied', 'withdrawn']).optional(),
      text: z.string().optional(),
      offset: z.number().int().min(0).default(0),
      limit: z.number().int().min(1).max(2000).default(50),
    }),
  ),
};
