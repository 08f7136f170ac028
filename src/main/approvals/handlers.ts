import { summarizeRequest } from '../../shared/approval.ts';
import { projectFolder } from '../../shared/changes.ts';
import { stripControls } from '../../shared/text.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import type { DecisionLog } from '../storage/decision-log.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { Inbox } from './inbox.ts';

export function approvalHandlers(inbox: Inbox, log: DecisionLog, redactor: Redactor): HandlersOf<'approvals'> {
  return {
    // The true request is for the person who decides; a script or an agent gets it masked.
    'approvals.pending': (_, { rights }) => (rights.has('answer') ? inbox.pending : redactor.value(inbox.pending)),
    'approvals.summaries': () =>
      inbox.pending.map(({ id, runId, runTitle, provider, subAgent, target, cwd, worktree, request }) => ({
        ...{ id, runId, runTitle, provider, subAgent, target, kind: request.kind },
        project: projectFolder({ cwd, worktree }),
        summary: redactor.text(stripControls(summarizeRequest(request))),
      })),
    'approvals.decide': ({ id, decision }, caller) => inbox.decide(id, decision, caller),
    'approvals.log': (filter) => log.list(filter),
  };
}
