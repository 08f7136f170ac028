import { pathStyle } from '../../machines/paths/folders.ts';
import type { CheckoutFiles } from './checkout.ts';
import type { Git } from './git.ts';

/** A path's bytes read as Latin-1, so that a name in any encoding can be handed back to git. */
export type RawPath = string;

export const toText = (path: RawPath): string => Buffer.from(path, 'latin1').toString();
export const toRaw = (path: string): RawPath => Buffer.from(path).toString('latin1');

/** For a command that is given `-z --stdin`. */
export function asInput(paths: RawPath[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');
}

export async function rawFields(git: Git, ...call: Parameters<Git['bytes']>): Promise<RawPath[]> {
  return (await git.bytes(...call)).toString('latin1').split('\0').slice(0, -1);
}

export interface Status {
  /** Files that may differ from `HEAD`. */
  present: RawPath[];
  /** Those of `present` that `HEAD` does not have. */
  added: Set<RawPath>;
  gone: RawPath[];
  /** Untracked folders that are repositories of their own. */
  repositories: RawPath[];
  /** What Git ignores. A folder ends in a slash, and Git has not entered it. */
  ignored: RawPath[];
}

/** How many fields come before the path, and which of them is the file's mode on disk. */
const LAYOUTS: Record<string, [fields: number, mode: number]> = { '1': [8, 5], u: [10, 6], '?': [1, 0] };
const ABSENT = '000000';

export async function readStatus(git: Git, paths: string[] = []): Promise<Status> {
  // Looking for edits inside a submodule would run git under that submodule's configuration.
  const scope = [
    '--untracked-files=all',
    '--ignored=matching',
    '--ignore-submodules=dirty',
    '--no-renames',
    '--',
    ...paths,
  ];
  const status: Status = { present: [], added: new Set(), gone: [], repositories: [], ignored: [] };
  for (const entry of await rawFields(git, ['status', '--porcelain=v2', '-z', ...scope])) {
    if (entry.startsWith('! ')) status.ignored.push(entry.slice(2));
    const layout = LAYOUTS[entry.charAt(0)];
    if (!layout) continue;
    const words = entry.split(' ');
    const path = words.slice(layout[0]).join(' ');
    if (path.endsWith('/')) status.repositories.push(path.slice(0, -1));
    else status[words[layout[1]] === ABSENT ? 'gone' : 'present'].push(path);
    if (words[0] === '?' || (words[0] === '1' && words[3] === ABSENT)) status.added.add(path);
  }
  return status;
}

/** The entries of the index in which `git status` sees no edit. */
export interface BlindSpots {
  submodules: RawPath[];
  /** Marked `assume-unchanged` or `skip-worktree`. */
  unwatched: RawPath[];
}

export function readBlindSpots({ git, gitDir, config }: CheckoutFiles): Promise<BlindSpots> {
  const { session } = git;
  const version = (): Promise<string> => session.machine.files.stampOf(pathStyle(gitDir).join(gitDir, 'index'));
  return session.recall(`index ${gitDir}`, version, async () => {
    // In a sparse checkout `skip-worktree` marks the many files that are not on disk, and so hides no edit.
    const isSparse = config.includes('core.sparsecheckout\ntrue');
    const spots: BlindSpots = { submodules: [], unwatched: [] };
    for (const entry of await rawFields(git, ['ls-files', '-v', '--stage', '-z'])) {
      const path = entry.slice(entry.indexOf('\t') + 1);
      if (entry.startsWith('160000', 2)) spots.submodules.push(path);
      else if (entry[0] === 'h' || (!isSparse && /^s/i.test(entry))) spots.unwatched.push(path);
    }
    return spots;
  });
}
