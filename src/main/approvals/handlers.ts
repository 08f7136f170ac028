import { summarizeRequest } from '../../shared/approval.ts';
import { stripControls } from '../../shared/text.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import type { DecisionLog } from '../storage/decision-log.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { Inbox } from './inbox.ts';

export function approvalHandlers(inbox: Inbox, log: DecisionLog, redactor: Redactor): HandlersOf<'approvals'> {
  return {
    // The true request is for the person who decides; a script or an agent gets it masked.
    async 'approvals.pending'(_, { kind, peer }) {
      const isPerson = kind === 'window' || (peer?.interactive && !(await peer.origin()).ours);
      return isPerson ? inbox.pending : redactor.value(inbox.pending);
    },
    'approvals.summaries': () =>
      inbox.pending.map(({ id, runId, runTitle, provider, subAgent, target, request }) => ({
        ...{ id, runId, runTitle, provider, subAgent, target, kind: request.kind },
        summary: redactor.text(stripControls(summarizeRequest(request))),
      })),
    'approvals.decide': ({ id, decision }, { kind }) => inbox.decide(id, decision, `you (${kind})`),
    'approvals.log': (filter) => log.list(filter),
  };
}
