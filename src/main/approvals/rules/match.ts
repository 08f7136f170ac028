import { posix, win32 } from 'node:path';
import type { ApprovalRequest } from '../../../shared/approval.ts';
import type { RuleDraft } from '../../../shared/rule.ts';
import { leadsInto, mayLeadInto } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { rulesInWorktree } from './in-worktree.ts';
import { ruleForCommand } from './match-command.ts';
import { pathsOf, ruleForEdit } from './match-edit.ts';
import { judgeOnTarget, needsDisk } from './match-target.ts';
import { hasProtectedName } from './protected-paths.ts';
import { READING_COMMANDS, readingCommandOf } from './reading-commands.ts';
import { readCommand } from './shell.ts';

/** The rule whose effect answers a request, or `null` when it goes to a person. */
export function judge<R extends RuleDraft>(
  rules: readonly R[],
  request: ApprovalRequest,
  context: RuleContext,
): { rule: R } | null {
  if (request.kind !== 'command' && request.kind !== 'edit') return null;
  if (request.confined) return judge(rules, { ...request, confined: false, personOnly: true }, context);
  if (context.target) return judgeOnTarget(rules, request, context);
  const places = request.kind === 'command' ? [request.cwd] : pathsOf(request.changes);
  const inForce = (context.worktree ? rulesInWorktree(rules, context.worktree) : rules).filter(
    (rule) => (rule.effect === 'deny' || !request.personOnly) && applies(rule, places, context),
  );
  const rule =
    request.kind === 'command'
      ? ruleForCommand(inForce, request, context)
      : ruleForEdit(inForce, request.changes, context);
  return rule ? { rule } : null;
}

function applies({ effect, scope, expiresAt }: RuleDraft, places: string[], context: RuleContext): boolean {
  if (expiresAt !== null && expiresAt <= context.now) return false;
  if (scope.kind === 'everywhere') return true;
  if (scope.kind === 'run') return scope.runId === context.runId;
  if (scope.target) return false;
  if (effect === 'allow') return leadsInto(scope.folder, context.cwd);
  // A project's deny rules also hold for a run that reaches in from elsewhere.
  return [context.cwd, ...places].some((place) => mayLeadInto(scope.folder, place));
}

/** Why a rule could never match, with the remedy; `null` when it could. */
export function validateDraft(
  { effect, match, scope, expiresAt }: RuleDraft,
  { platform, now }: Pick<RuleContext, 'platform' | 'now'> = { platform: process.platform, now: Date.now() },
): string | null {
  if (expiresAt !== null && expiresAt <= now) return 'The expiry has passed. Choose a later time, or none.';
  if (scope.kind === 'project' && scope.target) {
    if (effect === 'allow' && needsDisk(match)) {
      return `Belay cannot check paths on ${scope.target}, so edits and reading commands there go to a person. Allow a command instead.`;
    }
    platform = 'linux';
  }
  const { isAbsolute } = platform === 'win32' ? win32 : posix;
  for (const part of [match, scope]) {
    if ('folder' in part && !isAbsolute(part.folder))
      return `“${part.folder}” is not a full path. Give it from the root.`;
  }
  if (match.kind === 'edits') {
    if (effect === 'deny' || !hasProtectedName(match.folder)) return null;
    return 'Edits to files that make other tools run code always go to a person. Choose another folder.';
  }
  if (match.kind === 'exact') {
    if (effect === 'deny' || readCommand(match.command, platform)) return null;
    return platform === 'win32'
      ? 'On Windows a rule allows only plain words. Leave out operators, variables and other punctuation.'
      : 'This cannot be read as a bash command, so it always goes to a person. Check its quotes and brackets.';
  }
  const words = readCommand(match.prefix, platform)?.words;
  if (!words) {
    return 'A prefix is a program and its first words, such as “npm test”. Leave out operators, variables and wildcards.';
  }
  if (!match.readOnly) return null;
  if (effect === 'deny') return 'Only an allow rule can be limited to reading. Turn that limit off.';
  return readingCommandOf(words) ? null : `Only these can be limited to reading: ${READING_COMMANDS.join(', ')}.`;
}
