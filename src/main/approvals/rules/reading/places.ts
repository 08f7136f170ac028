import { existsSync, readdirSync } from 'node:fs';
import { delimiter, isAbsolute, join, normalize, sep } from 'node:path';
import { isInside, lineage } from '../../../machines/paths/folders.ts';
import { leadsInto, realPath } from '../../../machines/paths/real-paths.ts';
import type { RuleContext } from '../context.ts';
import type { CommandPart, Route } from '../shell-parts.ts';
import type { ShellWord } from '../shell-words.ts';

/** Each is looked up on disk while the host waits. */
export const MAX_PATHS = 400;

const DRIVE = /^[a-z]:(?=[\\/])/i;
const WINDOWS_ENDINGS = ['', '.com', '.exe', '.bat', '.cmd', '.ps1'];

export function spelledOut({ value, inHome }: ShellWord, { home, shell }: RuleContext): string {
  if (inHome) return home + value.slice(1);
  // Git Bash has the drives as folders.
  return shell === 'bash' ? value.replace(/^\/([a-z])\//i, '$1:/') : value;
}

/** Not `join`, which would take `..` out before links are followed. */
export function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path;
}

/** Every folder in which a part may run. */
export function foldersOf({ routes }: Pick<CommandPart, 'routes'>, start: string, context: RuleContext): string[] {
  // `cd` takes `..` out of the path as written, and follows links first if that fails.
  const follow = (route: Route): string[] =>
    route.reduce(
      (folders, word) => {
        const next = folders.map((folder) => from(folder, spelledOut(word, context)));
        return [...new Set([...next, ...next.map(normalize)])].slice(0, MAX_PATHS);
      },
      [start],
    );
  return [...new Set(routes.flatMap(follow))];
}

export function isInRunFolders(path: string, { cwd, addDirs = [], platform }: RuleContext): boolean {
  if (platform === 'win32' && !isPlainOnWindows(path, cwd)) return false;
  return [cwd, ...addDirs].some((folder) => leadsInto(folder, path));
}

/**
 * Whether every program takes it for the same file. `env:KEY` is a variable to PowerShell, `/tmp` is elsewhere to Git
 * Bash, and most programs, but not Node, drop the dots and spaces that end a name.
 */
function isPlainOnWindows(path: string, cwd: string): boolean {
  const names = path.replace(DRIVE, '').split(/[\\/]/);
  return DRIVE.test(path) === DRIVE.test(cwd) && !names.some((name) => /:|^(?!\.\.?$).*[. ]$/s.test(name));
}

/** All that a pattern may stand for under any of the shell's options, and more. `null` if that is not known. */
export function expand(pattern: string, folder: string, context: RuleContext): string[] | null {
  let found = [''];
  for (const [index, name] of pattern.split('/').entries()) {
    const starts = found.map((path) => (index === 0 ? '' : `${path}/`));
    if (!/[*?]/.test(name)) {
      found = starts.map((start) => start + name);
      continue;
    }
    // `.*` matches `..` in older shells, and `**` descends in some.
    if (name.includes('**') || /^\.[*?]+$/.test(name)) return null;
    if (!starts.every((start) => isInRunFolders(from(folder, start), context))) return null;
    // `?` is one character or one byte, by the locale.
    const matches = new RegExp(`^${name.replace(/[.+]/g, '\\$&').replace(/[*?]+/g, '.*')}$`, 'is');
    found = starts.flatMap((start) =>
      namesIn(from(folder, start)).flatMap((each) => (matches.test(each) ? start + each : [])),
    );
    if (found.length > MAX_PATHS) return null;
  }
  return found;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Whether Git, started in `folder`, finds the repository at the top of the run's folder, and no other. */
export function findsOwnRepository(folder: string, context: RuleContext): boolean {
  const [top, real] = [realPath(context.cwd), realPath(folder)];
  if (!top || !real || !isInside(real, top) || !existsSync(join(top, '.git'))) return false;
  // A folder with a `HEAD` may be a bare repository that was checked in, with a configuration of its own.
  const between = lineage(real).slice(0, lineage(real).indexOf(top));
  return !between.some((each) => existsSync(join(each, '.git')) || existsSync(join(each, 'HEAD')));
}

/** Whether the shell might find a file of the project in place of the program, as in a virtualenv's `bin`. */
export function mayBeReplaced(program: string, folder: string, context: RuleContext): boolean {
  const isWindows = context.platform === 'win32';
  // cmd.exe looks in the working folder first.
  const entries = [...(isWindows && !context.shell ? ['.'] : []), ...(context.env.PATH?.split(delimiter) ?? [])];
  return entries.some((entry) => {
    const path = from(folder, join(entry, program));
    const isThere = (isWindows ? WINDOWS_ENDINGS : ['']).some((ending) => existsSync(path + ending));
    return isThere && isInRunFolders(from(folder, entry), context);
  });
}
