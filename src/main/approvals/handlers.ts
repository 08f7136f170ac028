import type { HandlersOf } from '../host/handlers.ts';
import type { Redactor } from '../secrets/redact.ts';
import type { DecisionLog } from '../store/decision-log.ts';
import type { Inbox } from './inbox.ts';

export function approvalHandlers(inbox: Inbox, log: DecisionLog, redactor: Redactor): HandlersOf<'approvals'> {
  return {
    // The true request is for the person who decides; a script or an agent gets it masked.
    'approvals.pending': (_, { kind, peer }) =>
      kind === 'window' || peer?.interactive ? inbox.pending : redactor.value(inbox.pending),
    'approvals.decide': ({ id, decision }, { kind }) => inbox.decide(id, decision, `you (${kind})`),
    'approvals.log': (filter) => log.list(filter),
  };
}
