import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandPart } from '../shell-parts.ts';
import { bindArguments, type Cmdlet, cmdletOf } from './cmdlets.ts';
import type { HiddenFiles } from './hidden-files.ts';
import { expand, from, MAX_PATHS } from './places.ts';

/** The host waits for this search. */
const MAX_ENTRIES_SEARCHED = 5000;
/** No `~`, which is the home folder or part of a short name, and none of the wildcards that `expand` lacks. */
const PATTERN = /^[\p{L}\p{M}\p{N}_ +=:./*?-]+$/u;
/** These are applied to names. With a separator, `-Filter` would lead to another folder. */
const NAME_PARAMETERS = ['filter', 'include', 'exclude'];

export interface CmdletPlace {
  folder: string;
  hidden: HiddenFiles;
  mayRead(path: string): boolean;
  context: Parameters<typeof expand>[2];
}

/** Whether a call of a cmdlet only reads, and only where `mayRead` says. */
export function cmdletReads(cmdlet: Cmdlet, part: CommandPart, place: CmdletPlace): boolean {
  const args = part.words.slice(1).map(({ value, items }) => items ?? [value]);
  const bound = bindArguments(cmdlet, args);
  if (!bound || NAME_PARAMETERS.some((name) => bound.get(name)?.some((each) => /[\\/:]|\.\./.test(each)))) return false;
  if (!cmdlet.paths) return true;
  // The others would take what is piped to them for paths.
  if (part.hasInput && cmdlet.name !== 'Select-String') return false;

  const slashed = (name: string): string[] => (bound.get(name) ?? []).map((path) => path.replaceAll('\\', '/'));
  const matched = slashed('path').map((path) => matchesOf(path, place));
  if (!matched.every((each) => each !== null)) return false;
  const paths = [...matched.flat(), ...slashed('literalpath')];
  if (paths.length > MAX_PATHS || !paths.every((path) => !path.startsWith('~') && place.mayRead(path))) return false;

  // `Select-String` opens the files that are piped to it.
  const isSearched = part.pipedTo?.some((program) => cmdletOf(program)?.name === 'Select-String');
  if (cmdlet.paths === 'opens' || !isSearched) return true;
  // With `-Recurse`, a last name that is no folder is looked for in all of the folder above it.
  const tops = [...slashed('path'), ...slashed('literalpath')].map((path) => {
    const full = from(place.folder, path);
    return isFolder(full) ? full : from(place.folder, path.replace(/[^/]*(?:[*?].*)?$/s, ''));
  });
  return (tops.length > 0 ? tops : [place.folder]).every((top) => !place.hidden.mayLieUnder(top) && hasNoLinks(top));
}

/** PowerShell matches wildcards itself, in quotes too. */
function matchesOf(path: string, { folder, context }: CmdletPlace): string[] | null {
  if (!/[*?[\]`]/.test(path)) return [path];
  return PATTERN.test(path) && !path.includes('..') ? expand(path, folder, context) : null;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function hasNoLinks(top: string): boolean {
  const pending = [top];
  let searched = 0;
  try {
    for (let folder = pending.pop(); folder !== undefined; folder = pending.pop()) {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (++searched > MAX_ENTRIES_SEARCHED || entry.isSymbolicLink()) return false;
        if (entry.isDirectory()) pending.push(join(folder, entry.name));
      }
    }
    return true;
  } catch {
    return false;
  }
}
