import { posix } from 'node:path';
import type { ApprovalRequest } from '../../../shared/approval.ts';
import type { RuleDraft, RuleMatch } from '../../../shared/rule.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { mayContain } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { ruleForCommand } from './match-command.ts';
import { pathsOf } from './match-edit.ts';

/** Whether allowing by it takes a look at where paths really lead. */
export function needsDisk(match: RuleMatch): boolean {
  return match.kind === 'edits' || (match.kind === 'prefix' && match.readOnly === true);
}

/** Judges by text alone, since the disk at hand is not the agent's. What cannot be known so goes to a person. */
export function judgeOnTarget<R extends RuleDraft>(
  rules: readonly R[],
  request: Extract<ApprovalRequest, { kind: 'command' | 'edit' }>,
  context: RuleContext,
): { rule: R } | null {
  const places = (request.kind === 'command' ? [request.cwd] : pathsOf(request.changes)).map(posix.normalize);
  const inForce = rules.filter(({ effect, match, scope, expiresAt }) => {
    if (expiresAt !== null && expiresAt <= context.now) return false;
    if (effect === 'allow' && (request.personOnly || needsDisk(match))) return false;
    if (scope.kind !== 'project') return scope.kind === 'everywhere' || scope.runId === context.runId;
    if (scope.target !== context.target) return false;
    if (effect === 'allow') return isInside(context.cwd, scope.folder);
    return [context.cwd, ...places].some((place) => mayContain(scope.folder, place));
  });
  const rule =
    request.kind === 'command'
      ? ruleForCommand(inForce, request, context)
      : inForce.find(({ match }) => match.kind === 'edits' && places.some((place) => mayContain(match.folder, place)));
  return rule ? { rule } : null;
}
