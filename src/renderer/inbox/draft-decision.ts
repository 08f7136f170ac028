import type { ApprovalRequest, Decision, Question } from '../../shared/approval.ts';
import type { Draft } from '../stores/approvals.ts';

function answerTo({ id }: Question, { picked, typed }: Draft): string[] {
  const own = typed?.[id]?.trim();
  return [...(picked?.[id] ?? []), ...(own ? [own] : [])];
}

/** What "Allow once" sends, or `undefined` while the card is incomplete. */
export function allowance(request: ApprovalRequest, draft: Draft): Decision | undefined {
  // With a level picked below it, the plain button would approve at another one.
  if (request.kind === 'plan' && draft.panel === 'always') return undefined;
  if (request.kind === 'question') {
    const answers = request.questions.map((question) => [question.id, answerTo(question, draft)] as const);
    const complete = answers.every(([, answer]) => answer.length > 0);
    return complete ? { verdict: 'allow', answers: Object.fromEntries(answers) } : undefined;
  }
  if (request.kind === 'command' && draft.command !== undefined && draft.command !== request.command) {
    return draft.command.trim() === '' ? undefined : { verdict: 'allow', command: draft.command };
  }
  return { verdict: 'allow' };
}

export function denial(draft: Draft): Decision {
  const message = draft.message?.trim();
  return message ? { verdict: 'deny', message } : { verdict: 'deny' };
}

export function denyLabel(draft: Draft): string {
  return draft.message?.trim() ? 'Deny with a reason' : 'Deny';
}
