import { existsSync, statSync } from 'node:fs';
import { mayContain, realPath } from '../../../machines/paths/real-paths.ts';
import { findOnPath } from '../../../machines/process/lookup.ts';
import { credentialPaths } from '../../confinement/credentials.ts';
import type { RuleContext } from '../context.ts';
import { privateFolders } from '../protected-paths.ts';
import type { CommandPart } from '../shell-parts.ts';
import { cmdletReads } from './cmdlet-reads.ts';
import { cmdletOf } from './cmdlets.ts';
import { GIT_READERS, LOOK_AT_SUBMODULES } from './git.ts';
import type { HiddenFiles } from './hidden-files.ts';
import { expand, findsOwnRepository, from, isInRunFolders, MAX_PATHS, mayBeReplaced, spelledOut } from './places.ts';
import { READING_PROGRAMS } from './programs.ts';
import { entryFor, fits, isOption, operands, type Reader } from './reader.ts';

export interface Reading {
  context: RuleContext;
  hidden: HiddenFiles;
}

/** The name under which these words are known to read, such as `git log`. */
export function readingCommandOf(words: string[]): string | undefined {
  if (words[0] !== 'git') return entryFor(READING_PROGRAMS, words)?.[0] ?? (cmdletOf(words[0] ?? '') && words[0]);
  const name = entryFor(GIT_READERS, words.slice(1))?.[0];
  return name && `git ${name}`;
}

/** A search from such a folder would pass through credentials. */
export function holdsPrivateFolders(context: RuleContext): boolean {
  const secrets = [...privateFolders(context), ...credentialPaths(context.home, context.env)];
  const real = secrets.map((path) => (existsSync(path) && realPath(path)) || path);
  return [context.cwd, ...(context.addDirs ?? [])].some((folder) => {
    const top = realPath(folder);
    return top === null || real.some((path) => mayContain(top, path));
  });
}

/** Whether a part that runs in `folder` only reads, and only inside the run's folders. */
export function onlyReads(part: CommandPart, folder: string, reading: Reading): boolean {
  const { context } = reading;
  const [program, ...rest] = part.words;
  if (program?.kind !== 'literal' || !isInRunFolders(folder, context)) return false;
  if (context.shell === 'powershell') {
    const cmdlet = cmdletOf(program.value);
    const place = { ...reading, folder, mayRead: (path: string) => mayRead(path, folder, {}, reading) };
    if (cmdlet) return cmdletReads(cmdlet, part, place);
    // There the other names are Windows' own programs, or ports that expand wildcards by themselves.
    const isBatchFile = /\.(?:cmd|bat)$/i.test(findOnPath(program.value, context.env) ?? '');
    if (!['git', 'rg'].includes(program.value) || isBatchFile) return false;
  }
  if (mayBeReplaced(program.value, folder, context)) return false;
  if (rest.some(({ kind }) => kind === 'output') && program.value !== 'echo') return false;

  // A pattern may become any number of words, so it is judged both as written and as all that it matches.
  const asWritten = rest.map((word) => spelledOut(word, context));
  const matched = rest.map((word, index) =>
    word.kind === 'pattern' ? expand(asWritten[index] ?? '', folder, context) : [asWritten[index] ?? ''],
  );
  if (!matched.every((words) => words !== null)) return false;
  const firstPattern = rest.findIndex(({ kind }) => kind === 'pattern');
  if (matched.some((words, index) => rest[index]?.kind === 'pattern' && words.some(isOption))) return false;
  const fixed = firstPattern < 0 ? Number.POSITIVE_INFINITY : firstPattern;
  return [asWritten, ...(firstPattern < 0 ? [] : [matched.flat()])].every(
    (args) =>
      args.length <= MAX_PATHS &&
      (program.value === 'git' ? gitReads(args, folder, reading) : programReads(part, args, fixed, folder, reading)),
  );
}

/** `fixed` is how many of `args` come before the first pattern, and so keep their places. */
function programReads(part: CommandPart, args: string[], fixed: number, folder: string, reading: Reading): boolean {
  const words = [part.words[0]?.value ?? '', ...args];
  const [name, reader] = entryFor(READING_PROGRAMS, words) ?? [];
  if (!name || !reader) return false;
  const skipped = name.split(' ').length - 1;
  const own = args.slice(skipped);
  const texts = reader.texts?.(own) ?? [];
  // A script must be the very word that was checked.
  if (!fits(reader, own) || (reader.accepts && texts.some((index) => index + skipped >= fixed))) return false;
  const paths = own.filter((_, index) => !texts.includes(index) || index + skipped >= fixed);
  if (!paths.every((path) => mayRead(path, folder, reader, reading))) return false;
  if (!reader.descends?.(own) || reading.hidden.isEmpty) return true;
  // An option's value looks like a path, so only a last word that exists shows that a path was given at all.
  const searched = operands(paths).map((path) => from(folder, path));
  const isNamed = texts.length > 0 && own.length - 1 > (texts[0] ?? 0) && !own.slice(-2).some(isOption);
  const readsInput = part.hasInput && name === 'rg' && searched.length === 0;
  return readsInput || !(isNamed ? searched : [folder, ...searched]).some((path) => reading.hidden.mayLieUnder(path));
}

function gitReads(args: string[], folder: string, reading: Reading): boolean {
  const { context, hidden } = reading;
  const [name, reader] = entryFor(GIT_READERS, args) ?? [];
  if (!name || !reader || !findsOwnRepository(folder, context)) return false;
  if (context.leavesSandbox && LOOK_AT_SUBMODULES.includes(name)) return false;
  const own = args.slice(name.split(' ').length);
  if (!fits(reader, own) || !own.every((word) => mayRead(word, folder, reader, reading))) return false;
  if (hidden.isEmpty || !reader.descends?.(own)) return true;
  // An earlier commit may hold a hidden file that is no longer tracked.
  const isPresent = (word: string): boolean => word === 'HEAD' || existsSync(from(folder, word));
  return name === 'diff' && operands(own).every(isPresent) && !hidden.mayBeTracked(context);
}

/** Programs disagree on which words are options, values and files, so each must pass as a path too. */
export function mayRead(word: string, folder: string, { filesOnly }: Partial<Reader>, reading: Reading): boolean {
  const { context, hidden } = reading;
  const isWindows = context.platform === 'win32';
  // `.\.` is `..` to Git Bash.
  if (isWindows && !context.shell && word.includes('\\')) return false;
  const path = from(folder, isWindows ? word.replaceAll('\\', '/') : word);
  if (!isInRunFolders(path, context) || hidden.includes(path)) return false;
  return !(filesOnly && statSync(path, { throwIfNoEntry: false })?.isDirectory());
}
