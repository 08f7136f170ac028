import { create } from 'zustand';
import type { Approval, Decision, DecisionRecord } from '../../shared/approval.ts';
import type { Offer, RuleScope } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';
import { defineDrafts, draftKey } from './drafts.ts';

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

/** The part of a draft that is the person's own writing, and so outlasts the window. */
type Written = Pick<Draft, 'command' | 'message' | 'picked' | 'typed'>;
const writtenDrafts = defineDrafts<Written>('card', {});

/** A draft's key is what the card asks and not its id, so that it is found again when a resumed agent asks the same. */
function writtenKey({ id, runId, request }: Approval): string {
  if (request.kind === 'question')
    return draftKey('run', runId, JSON.stringify(request.questions.map(({ text }) => text)));
  if (request.kind === 'command') return draftKey('run', runId, `${request.cwd} ${request.command}`);
  return draftKey('run', runId, request.kind === 'plan' ? 'plan' : `approval ${id}`);
}

function forgetAnswered(decided: DecisionRecord[]): void {
  for (const approval of useApprovals.getState().pending) {
    const outcome = decided.find(({ approvalId }) => approvalId === approval.id)?.outcome;
    if (outcome !== undefined && outcome !== 'withdrawn') writtenDrafts.clear(writtenKey(approval));
  }
}

export function followApprovals(): void {
  void follow(['approvals'], async () => {
    const [fetched, decided] = await Promise.all([call('approvals.pending'), call('approvals.log', { limit: 8 })]);
    forgetAnswered(decided);
    useApprovals.setState(({ pending, drafts }) => ({
      // A request never changes, so keeping the old object spares its card a render.
      pending: fetched.map(
        (approval) =>
          pending.find(({ id, runTitle }) => id === approval.id && runTitle === approval.runTitle) ?? approval,
      ),
      decided,
      drafts: Object.fromEntries(
        fetched.map((approval) => [approval.id, drafts[approval.id] ?? writtenDrafts.get(writtenKey(approval))]),
      ),
    }));
  });
}

const NO_DRAFT: Draft = {};

export function useDraft(id: number): Draft {
  return useApprovals(({ drafts }) => drafts[id] ?? NO_DRAFT);
}

export function editDraft(id: number, change: Draft): void {
  useApprovals.setState(({ drafts }) => ({ drafts: { ...drafts, [id]: { ...drafts[id], ...change } } }));
  const { pending, drafts } = useApprovals.getState();
  const approval = pending.find((each) => each.id === id);
  const { command, message, picked, typed } = drafts[id] ?? NO_DRAFT;
  const written: Written = { command, message, picked, typed };
  if (approval && Object.keys(written).some((field) => field in change))
    writtenDrafts.edit(writtenKey(approval), written);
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
