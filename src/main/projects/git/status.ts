import type { Git } from './git.ts';

/** Paths are bytes read as Latin-1, so that a name in any encoding can be handed back to git. */
export interface Status {
  /** `null` before the first commit. */
  head: string | null;
  /** Files that may differ from `head`. */
  present: string[];
  gone: string[];
  /** Untracked folders that are repositories of their own. */
  repositories: string[];
}

/** How many fields come before the path, and which of them is the file's mode on disk. */
const LAYOUTS: Record<string, [fields: number, mode: number]> = { '1': [8, 5], u: [10, 6], '?': [1, 0] };

export async function readStatus(git: Git, paths: string[] = []): Promise<Status> {
  // Looking for edits inside a submodule would run git under that submodule's configuration.
  const scope = ['--untracked-files=all', '--ignore-submodules=dirty', '--no-renames', '--', ...paths];
  const output = await git.bytes(['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', ...scope]);
  const status: Status = { head: null, present: [], gone: [], repositories: [] };
  for (const entry of output.toString('latin1').split('\0')) {
    status.head ??= /^# branch\.oid (\w+)$/.exec(entry)?.[1] ?? null;
    const layout = LAYOUTS[entry.charAt(0)];
    if (!layout) continue;
    const words = entry.split(' ');
    const path = words.slice(layout[0]).join(' ');
    if (path.endsWith('/')) status.repositories.push(path);
    else status[words[layout[1]] === '000000' ? 'gone' : 'present'].push(path);
  }
  return status;
}
