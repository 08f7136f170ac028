import type { RuleDraft, RuleMatch } from '../../../shared/rule.ts';
import { leadsInto } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { onlyReads } from './reading-commands.ts';
import { readCommand, type ShellCommand } from './shell.ts';
import { type Contents, isSameCommand, resembles, searchCommand } from './shell-search.ts';

export function ruleForCommand<R extends RuleDraft>(
  rules: R[],
  { command, cwd }: { command: string; cwd: string },
  context: RuleContext,
): R | undefined {
  const denials = rules.filter((rule) => rule.effect === 'deny');
  if (denials.length > 0) {
    const contents = searchCommand(command, context.platform);
    const denial = denials.find((rule) => denies(rule.match, contents, context.platform));
    if (denial || !contents.complete) return denial;
  }
  const read = readCommand(command, context.platform);
  if (!read) return undefined;
  return rules.find(({ effect, match, scope }) => {
    if (effect !== 'allow' || !allows(match, read, cwd, context)) return false;
    // On a target only the run's own folder is known to be what it seems.
    if (context.target) return scope.kind === 'everywhere' || cwd === context.cwd;
    return scope.kind === 'everywhere' || leadsInto(scope.kind === 'run' ? context.cwd : scope.folder, cwd);
  });
}

function denies(match: RuleMatch, { scripts, commands }: Contents, platform: NodeJS.Platform): boolean {
  if (match.kind === 'edits') return false;
  const source = match.kind === 'exact' ? match.command : match.prefix;
  const { text, words } = readCommand(source, platform) ?? { text: source, words: null };
  if (!words) return scripts.some((script) => includesWhole(script, text));
  return commands.some((command) => (match.kind === 'exact' ? isSameCommand : resembles)(command, words));
}

function includesWhole(script: string, text: string): boolean {
  const isEdge = (character: string): boolean => /^[\s;&|()`'"]?$/.test(character);
  for (let at = script.indexOf(text); at >= 0; at = script.indexOf(text, at + 1)) {
    if (isEdge(script.charAt(at - 1)) && isEdge(script.charAt(at + text.length))) return true;
  }
  return false;
}

function allows(match: RuleMatch, { text, words }: ShellCommand, cwd: string, context: RuleContext): boolean {
  if (match.kind === 'edits') return false;
  const wanted = readCommand(match.kind === 'exact' ? match.command : match.prefix, context.platform);
  if (match.kind === 'exact' && wanted?.text === text) return true;
  if (!words || !wanted?.words?.every((word, index) => word === words[index])) return false;
  if (match.kind === 'exact') return words.length === wanted.words.length;
  return !match.readOnly || onlyReads(words, cwd, context);
}
