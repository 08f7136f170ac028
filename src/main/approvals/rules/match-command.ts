import { isAbsolute } from 'node:path';
import type { RuleDraft, RuleMatch } from '../../../shared/rule.ts';
import { leadsInto } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { HiddenFiles, literally } from './reading/hidden-files.ts';
import { lookupOf, onlyLooksUp } from './reading/lookups.ts';
import { holdsPrivateFolders, mayRead, onlyReads, type Reading, readingCommandOf } from './reading/only-reads.ts';
import { findsOwnRepository, foldersOf, isInRunFolders, mayBeReplaced, spelledOut } from './reading/places.ts';
import { readCommand, readForAnyShell, type ShellCommand } from './shell.ts';
import { type CommandPart, literalWords, startsWith, withoutGitOptions } from './shell-parts.ts';
import { type Contents, isSameCommand, resembles, searchCommand } from './shell-search.ts';
import { ASK, allowedBy, deniedBy, type Verdict } from './verdict.ts';

type CommandMatch = Extract<RuleMatch, { kind: 'exact' | 'prefix' }>;
type Dialect = Pick<RuleContext, 'platform' | 'shell'>;

const MAX_REMEMBERED = 10_000;
const remembered = new Map<string, ShellCommand | null>();

function textOf(match: CommandMatch): string {
  return match.kind === 'exact' ? match.command : match.prefix;
}

/** Every request is held against every rule, so each rule's text is parsed once. */
function commandOf(match: CommandMatch, { platform, shell }: Dialect): ShellCommand | null {
  const text = textOf(match);
  const key = `${platform} ${shell} ${text}`;
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  if (!remembered.has(key)) remembered.set(key, readCommand(text, platform, shell));
  return remembered.get(key) ?? null;
}

function isForCommands<R extends RuleDraft>(rule: R): rule is R & { match: CommandMatch } {
  return rule.match.kind === 'exact' || rule.match.kind === 'prefix';
}

export function judgeCommand<R extends RuleDraft>(
  inForce: R[],
  { command, cwd, personOnly }: { command: string; cwd: string; personOnly?: boolean },
  context: RuleContext,
): Verdict<R> {
  const { platform } = context;
  const rules = inForce.filter(isForCommands);
  const denials = rules.filter((rule) => rule.effect === 'deny');
  if (denials.length > 0) {
    const contents = searchCommand(command, platform);
    const denial = denials.find((rule) => denies(rule.match, contents, platform));
    if (denial) return deniedBy(denial);
    if (!contents.complete) return ASK;
  }
  const read = personOnly ? null : readCommand(command, platform, context.shell);
  if (!read) return ASK;
  const allowances = rules.filter(
    ({ effect, match }) => effect === 'allow' && (match.mayLeave || !context.leavesSandbox),
  );
  const whole = allowances.find(
    (rule) =>
      rule.match.kind === 'exact' && commandOf(rule.match, context)?.text === read.text && holdsIn(rule, cwd, context),
  );
  if (whole) return allowedBy([whole]);
  if (!read.parts) return ASK;

  const reading = readingOf(denials, context);
  const used = new Set<R>();
  const needsPerson = (part: CommandPart): boolean => {
    const folders = foldersOf(part, cwd, context);
    if (part.words[0]?.value === 'cd') return !changesFolderWithin(part, folders, context);
    const mayBeFed = (folder: string): boolean =>
      part.inputFiles.every((file) => reading !== null && mayRead(spelledOut(file, context), folder, {}, reading));
    if (!folders.every(mayBeFed)) return true;
    const reads = (): boolean => reading !== null && folders.every((folder) => onlyReads(part, folder, reading));
    if (context.allowReading && reads()) return false;
    const rule = allowances.find(
      (each) =>
        covers(each.match, part, reads, context) && folders.every((folder) => runsAsNamed(each, part, folder, context)),
    );
    if (rule) used.add(rule);
    return !rule;
  };
  const uncovered = read.parts.filter((part) => [...new Set([part, withoutGitOptions(part)])].every(needsPerson));
  if (uncovered.length > 0 || (used.size === 0 && !context.allowReading)) return { ...ASK, uncovered };
  return allowedBy([...used]);
}

/** `null` where no command can be known to only read. */
function readingOf(denials: { match: CommandMatch }[], context: RuleContext): Reading | null {
  const { hiddenByClis } = context;
  if (!hiddenByClis || context.target || holdsPrivateFolders(context)) return null;
  // Whoever denies `cat .env` does not mean `head .env` to pass.
  const denied = denials.flatMap(({ match }) => {
    const [part] = readForAnyShell(textOf(match), context.platform)?.parts ?? [];
    const name = part && readingCommandOf(part.words.map(({ value }) => value));
    return (name ? part.words.slice(name.split(' ').length) : []).flatMap((word) => {
      const written = spelledOut(word, context);
      const path = context.platform === 'win32' ? written.replaceAll('\\', '/') : written;
      if (path.startsWith('-')) return [];
      const pattern = word.kind === 'pattern' ? path : literally(path);
      return isAbsolute(path) ? pattern : `${literally(context.cwd)}/${pattern}`;
    });
  });
  return { context, hidden: new HiddenFiles([...hiddenByClis, ...denied.map((path) => path.replaceAll('/./', '/'))]) };
}

function changesFolderWithin({ words }: CommandPart, folders: string[], context: RuleContext): boolean {
  const route = words.slice(1);
  const reached = folders.flatMap((folder) => foldersOf({ routes: [route] }, folder, context));
  return !context.target && reached.every((folder) => isInRunFolders(folder, context));
}

function holdsIn({ scope }: RuleDraft, folder: string, context: RuleContext): boolean {
  if (scope.kind === 'everywhere') return true;
  // On a target only the run's own folder is known to be what it seems.
  if (context.target) return folder === context.cwd;
  return leadsInto(scope.kind === 'run' ? context.cwd : scope.folder, folder);
}

/** Out of a sandbox, the program and the repository that it works in must not be of the agent's making. */
function runsAsNamed(rule: RuleDraft, { words }: CommandPart, folder: string, context: RuleContext): boolean {
  if (!holdsIn(rule, folder, context)) return false;
  if (!context.leavesSandbox || context.target) return true;
  const isOwnFolder = folder === context.cwd || findsOwnRepository(folder, context);
  return isOwnFolder && !mayBeReplaced(words[0]?.value ?? '', folder, context);
}

function covers(match: CommandMatch, part: CommandPart, reads: () => boolean, dialect: Dialect): boolean {
  const wanted = commandOf(match, dialect);
  if (match.kind === 'exact') {
    // What is fed to a program may be its script.
    if (part.hasInput || !wanted) return false;
    const isSame = wanted.words !== null && literalWords(part)?.join('\0') === wanted.words.join('\0');
    return isSame || wanted.text === part.text;
  }
  if (!wanted?.words || !startsWith(part, wanted.words)) return false;
  if (!match.readOnly) return true;
  return lookupOf(wanted.words) ? onlyLooksUp(part) : reads();
}

function denies(match: CommandMatch, { scripts, commands }: Contents, platform: NodeJS.Platform): boolean {
  const source = textOf(match);
  const { text, words } = commandOf(match, { platform }) ?? { text: source, words: null };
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
