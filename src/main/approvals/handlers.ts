import { summarizeRequest } from '../../shared/approval.ts';
import { projectFolder } from '../../shared/changes.ts';
import { stripControls } from '../../shared/text.ts';
import type { Caller } from '../callers/caller.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import type { DecisionLog } from '../storage/decision-log.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { Inbox } from './inbox.ts';

/** What is asked in the user's own terminals is as private as its History. */
function seesWatched({ rights }: Caller): boolean {
  return rights.has('answer') || rights.has('readAllHistory');
}

export function approvalHandlers(inbox: Inbox, log: DecisionLog, redactor: Redactor): HandlersOf<'approvals'> {
  return {
    // The true request is for the person who decides; a script or an agent gets it masked.
    'approvals.pending'(_, caller) {
      const visible = inbox.pending.filter(({ watchedId }) => watchedId === undefined || seesWatched(caller));
      return caller.rights.has('answer') ? visible : redactor.value(visible);
    },
    'approvals.summaries': () =>
      inbox.pending.map(({ id, runId, runTitle, provider, subAgent, target, cwd, worktree, request }) => ({
        ...{ id, runId, runTitle, provider, subAgent, target, kind: request.kind },
        project: projectFolder({ cwd, worktree }),
        summary: redactor.text(stripControls(summarizeRequest(request))),
      })),
    'approvals.decide': ({ id, decision }, caller) => inbox.decide(id, decision, caller),
    'approvals.log': (filter, caller) => log.list(filter, seesWatched(caller)),
  };
}
