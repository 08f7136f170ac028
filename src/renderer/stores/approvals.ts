import { create } from 'zustand';
import type { Approval, Decision, DecisionRecord } from '../../shared/approval.ts';
import type { Offer, RuleScope } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';

/** What is picked under "Choose a rule…". `offer` is an index into the card's offers. */
export interface RuleChoice {
  offer: number;
  scope: RuleScope['kind'];
  expiry: string;
}

/** What a person has put into a card so far. */
export interface Draft {
  /** Set while the command is being edited. */
  command?: string;
  /** Set while the box for a reason to deny is open. */
  message?: string;
  /** By question id. */
  picked?: Record<string, string[]>;
  typed?: Record<string, string>;
  /** These change a card's height, so they are kept where `useSteady` sees them change. */
  offers?: Offer[];
  panel?: 'always' | 'trust';
  rule?: RuleChoice;
  sending?: boolean;
}

interface ApprovalsState {
  pending: Approval[];
  /** The latest few, newest first. */
  decided: DecisionRecord[];
  drafts: Record<number, Draft>;
}

export const useApprovals = create<ApprovalsState>(() => ({ pending: [], decided: [], drafts: {} }));

export function followApprovals(): void {
  void follow(['approvals'], async () => {
    const [fetched, decided] = await Promise.all([call('approvals.pending'), call('approvals.log', { limit: 8 })]);
    useApprovals.setState(({ pending, drafts }) => ({
      // A request never changes, so keeping the old object spares its card a render.
      pending: fetched.map((approval) => pending.find(({ id }) => id === approval.id) ?? approval),
      decided,
      drafts: Object.fromEntries(fetched.map(({ id }) => [id, drafts[id] ?? NO_DRAFT])),
    }));
  });
}

const NO_DRAFT: Draft = {};

export function useDraft(id: number): Draft {
  return useApprovals(({ drafts }) => drafts[id] ?? NO_DRAFT);
}

export function editDraft(id: number, change: Draft): void {
  useApprovals.setState(({ drafts }) => ({ drafts: { ...drafts, [id]: { ...drafts[id], ...change } } }));
}

export async function decide(id: number, decision: Decision): Promise<void> {
  editDraft(id, { sending: true });
  try {
    await call('approvals.decide', { id, decision });
  } catch (error) {
    editDraft(id, { sending: false });
    throw error;
  }
}
