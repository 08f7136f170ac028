import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ApprovalRequest, FileChange } from '../../../shared/approval.ts';
import { projectFolder } from '../../../shared/changes.ts';
import { type Offer, type RuleDraft, RuleMatch } from '../../../shared/rule.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { realPath } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { judge } from './match.ts';
import { pathsOf } from './match-edit.ts';
import { nameOf } from './match-name.ts';
import { lookupOf, onlyLooksUp } from './reading/lookups.ts';
import { readingCommandOf } from './reading/only-reads.ts';
import { readCommand, shellOf } from './shell.ts';
import { type CommandPart, withoutGitOptions } from './shell-parts.ts';
import { taskPrefixOf } from './task-prefixes.ts';
import { validateDraft } from './validate.ts';

/**
 * What "Always allow" can offer for a request that `rules` leave to a person, the narrowest first.
 * Each covers it, beside those rules and in any scope.
 */
export function offersFor(rules: readonly RuleDraft[], request: ApprovalRequest, context: RuleContext): Offer[] {
  const { verdict, uncovered = [] } = judge(rules, request, context);
  if (verdict !== 'ask' || request.personOnly) return [];
  const draftOf = (match: RuleMatch): RuleDraft => ({
    effect: 'allow',
    match,
    scope: { kind: 'run', runId: context.runId },
    expiresAt: null,
  });
  // Saving a rule trims its text, which could make it a rule for something else.
  const canBeSaved = (match: RuleMatch): boolean =>
    isDeepStrictEqual(RuleMatch.safeParse(match).data, match) && validateDraft(draftOf(match), context) === null;
  return unique(candidates(request, uncovered.map(withoutGitOptions), context)).filter(
    (offer) =>
      offer.length > 0 &&
      offer.every(canBeSaved) &&
      judge([...rules, ...offer.map(draftOf)], request, context).verdict === 'allow',
  );
}

function candidates(request: ApprovalRequest, uncovered: CommandPart[], context: RuleContext): Offer[] {
  if (request.kind === 'edit')
    return context.target ? [] : editMatches(request.changes, context).map((match) => [match]);
  if (request.kind !== 'command') return [nameOf(request)].flatMap((match) => (match ? [[match]] : []));
  if (context.leavesSandbox) return [unique(uncovered.flatMap(leavingMatch))];
  const text = readCommand(request.command, context.platform, shellOf(request, context.platform))?.text;
  if (!text) return [];
  return [[{ kind: 'exact', command: text }], unique(uncovered.map((part) => partMatch(part, context)))];
}

function wordsOf(part: CommandPart): string[] {
  return part.words.map(({ value }) => value);
}

/**
 * The offer for a command that wants to leave the sandbox. Only a lookup, such as `gh api`, gets one: an agent can
 * rewrite a project's scripts, and a push is for a person to decide.
 */
function leavingMatch(part: CommandPart): RuleMatch[] {
  const prefix = lookupOf(wordsOf(part));
  return prefix ? [{ kind: 'prefix', prefix, readOnly: true, mayLeave: true }] : [];
}

function partMatch(part: CommandPart, context: RuleContext): RuleMatch {
  const words = wordsOf(part);
  const task = taskPrefixOf(words);
  const reading = onlyLooksUp(part) ? lookupOf(words) : !context.allowReading && !task && readingCommandOf(words);
  if (reading) return { kind: 'prefix', prefix: reading, readOnly: true };
  return task ? { kind: 'prefix', prefix: task } : { kind: 'exact', command: part.text };
}

function unique<T>(values: T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

function editMatches(changes: FileChange[], context: RuleContext): RuleMatch[] {
  const paths = pathsOf(changes).flatMap((path) => realPath(path) ?? []);
  let common = dirname(paths[0] ?? context.cwd);
  while (common !== dirname(common) && !paths.every((path) => isInside(path, common))) common = dirname(common);
  const home = realPath(context.home) ?? context.home;
  // Named as in the project, so that the rule outlasts a worktree.
  return [...new Set([common, realPath(context.cwd) ?? common])]
    .map((cwd) => projectFolder({ cwd, worktree: context.worktree }))
    .filter((folder) => folder !== dirname(folder) && !isInside(home, folder))
    .map((folder) => ({ kind: 'edits', folder }));
}
