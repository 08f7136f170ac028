import { posix, win32 } from 'node:path';
import type { RuleDraft, RuleMatch } from '../../../shared/rule.ts';
import type { RuleContext } from './context.ts';
import { hasProtectedName } from './protected-paths.ts';
import { lookupOf } from './reading/lookups.ts';
import { readingCommandOf } from './reading/only-reads.ts';
import { readForAnyShell } from './shell.ts';

const HOST = /^(?:(?:\*\.[a-z\d_-]+\.)?[a-z\d_-]+(?:\.[a-z\d_-]+)*\.?|\[?[\da-f:]*:[\da-f:]*:[\da-f:]*\]?)$/i;

/** Why a rule could never match, with the remedy; `null` when it could. */
export function validateDraft(
  { effect, match, scope, expiresAt }: RuleDraft,
  { platform: here, now }: Pick<RuleContext, 'platform' | 'now'> = { platform: process.platform, now: Date.now() },
): string | null {
  if (expiresAt !== null && expiresAt <= now) return 'The expiry has passed. Choose a later time, or none.';
  const target = scope.kind === 'project' ? scope.target : undefined;
  const platform = target ? 'linux' : here;
  if (target && effect === 'allow' && needsDisk(match)) {
    return `Belay cannot check paths on ${target}, so edits and reading commands there go to a person. Allow a command instead.`;
  }
  const { isAbsolute } = platform === 'win32' ? win32 : posix;
  for (const part of [match, scope]) {
    if ('folder' in part && !isAbsolute(part.folder))
      return `“${part.folder}” is not a full path. Give it from the root.`;
  }
  if (effect === 'deny' && 'mayLeave' in match && match.mayLeave) return 'Only an allow rule can let a command leave.';
  return matchProblem(match, effect, platform);
}

function needsDisk(match: RuleMatch): boolean {
  if (match.kind === 'prefix') return match.readOnly === true && !lookupOf(match.prefix.split(' '));
  return match.kind === 'edits';
}

function matchProblem(match: RuleMatch, effect: RuleDraft['effect'], platform: NodeJS.Platform): string | null {
  switch (match.kind) {
    case 'mcp':
      return null;
    case 'host':
    case 'domain':
      return HOST.test(match.kind === 'host' ? match.host : match.domain)
        ? null
        : 'Give a name such as “docs.example.com” or “*.example.com”, with no “https://”, port or path.';
    case 'edits':
      if (effect === 'deny' || !hasProtectedName(match.folder)) return null;
      return "Edits to Git's, the agent CLIs' and Belay's own files always go to a person. Choose another folder.";
    case 'exact':
      if (effect === 'deny' || readForAnyShell(match.command, platform)) return null;
      return platform === 'win32'
        ? 'This cannot be read as bash or as plain PowerShell, so it always goes to a person. Leave out variables and brackets.'
        : 'This cannot be read as a bash command, so it always goes to a person. Check its quotes and brackets.';
    case 'prefix': {
      const words = readForAnyShell(match.prefix, platform)?.words;
      if (!words)
        return 'A prefix is a program and its first words, such as “npm test”. Leave out operators, variables and wildcards.';
      if (!match.readOnly) return null;
      if (effect === 'deny') return 'Only an allow rule can be limited to reading. Turn that limit off.';
      if (readingCommandOf(words) || lookupOf(words)) return null;
      return `Belay does not know which options of “${match.prefix}” only read, so it cannot be limited to reading.`;
    }
  }
}
