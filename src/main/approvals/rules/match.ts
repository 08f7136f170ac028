import { posix } from 'node:path';
import type { ApprovalRequest } from '../../../shared/approval.ts';
import type { RuleDraft } from '../../../shared/rule.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { leadsInto, mayContain, mayLeadInto } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { rulesInWorktree } from './in-worktree.ts';
import { judgeCommand } from './match-command.ts';
import { pathsOf, ruleForEdit } from './match-edit.ts';
import { ruleForName } from './match-name.ts';
import { shellOf } from './shell.ts';
import { decidedBy, type Verdict } from './verdict.ts';

/** What becomes of a request. On a target it goes by text alone, since the disk at hand is not the agent's. */
export function judge<R extends RuleDraft>(
  rules: readonly R[],
  asked: ApprovalRequest,
  context: RuleContext,
): Verdict<R> {
  // What stays inside the boundary needs no allowance, and so only denials are looked for.
  const request = asked.confined ? { ...asked, personOnly: true } : asked;
  const places = request.kind === 'edit' ? pathsOf(request.changes) : request.kind === 'command' ? [request.cwd] : [];
  const inForce = rulesInForce(rules, places, context).filter(({ effect }) => effect === 'deny' || !request.personOnly);
  if (request.kind === 'command')
    return judgeCommand(inForce, request, { ...context, shell: shellOf(request, context.platform) });
  if (request.kind !== 'edit') return decidedBy(ruleForName(inForce, request));
  if (!context.target) return decidedBy(ruleForEdit(inForce, request.changes, context));
  const denial = inForce.find(
    ({ effect, match }) =>
      effect === 'deny' &&
      match.kind === 'edits' &&
      places.some((place) => mayContain(match.folder, posix.normalize(place))),
  );
  return decidedBy(denial);
}

export function rulesInForce<R extends RuleDraft>(rules: readonly R[], places: string[], context: RuleContext): R[] {
  const { cwd, target, worktree, now, runId } = context;
  // Many rules share a folder, and looking at the disk is what costs.
  const known = new Map<string, boolean>();
  const reaches = (effect: RuleDraft['effect'], folder: string): boolean => {
    if (effect === 'allow') return target ? isInside(cwd, folder) : leadsInto(folder, cwd);
    // A project's deny rules also hold for a run that reaches in from elsewhere.
    return [cwd, ...places].some((place) =>
      target ? mayContain(folder, posix.normalize(place)) : mayLeadInto(folder, place),
    );
  };
  return (worktree ? rulesInWorktree(rules, worktree, target) : rules).filter(({ effect, scope, expiresAt }) => {
    if (expiresAt !== null && expiresAt <= now) return false;
    if (scope.kind !== 'project') return scope.kind === 'everywhere' || scope.runId === runId;
    if (scope.target !== target) return false;
    const key = `${effect} ${scope.folder}`;
    if (!known.has(key)) known.set(key, reaches(effect, scope.folder));
    return known.get(key);
  });
}
