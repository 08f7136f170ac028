// Git's own files say whether a merge or rebase is under way, since the agent or a terminal may begin or end one too.
import type { Worktree } from '../../../shared/changes.ts';
import type { OpenUpdate, UpdateMethod } from '../../../shared/landing.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { openFiles } from '../git/checkout.ts';
import type { GitSession } from '../git/session.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';

const SIGNS = { 'rebase-merge': 'rebase', 'rebase-apply': 'rebase', MERGE_HEAD: 'merge' } as const;
const MARKER = /^(?:<{7,}|>{7,}) /m;
/** With these a rebase starts another program, or moves other branches. */
const UNSAFE_FILES = ['strategy', 'update-refs', 'autostash'];

export async function updateUnderWay(files: Files, { gitDir = '' }: Worktree): Promise<UpdateMethod | null> {
  for (const [name, method] of Object.entries(SIGNS)) {
    if (await files.kindOf(pathStyle(gitDir).join(gitDir, name))) return method;
  }
  return null;
}

export async function refuseOpenUpdate({ machine }: GitSession, worktree: Worktree): Promise<void> {
  const method = await updateUnderWay(machine.files, worktree);
  if (method) throw new Error(`A ${method} is under way in the worktree. Finish or abort it first.`);
}

/** `unmerged` are all that Git could not merge, whether or not they have markers. */
export async function readOpenUpdate(
  session: GitSession,
  worktree: Worktree,
): Promise<(OpenUpdate & { unmerged: string[] }) | null> {
  const { files } = session.machine;
  const method = await updateUnderWay(files, worktree);
  if (!method) return null;
  const { join } = pathStyle(worktree.path);
  const { git } = await openFiles(session, checkoutOf(worktree));
  const entries = await git.fields(['ls-files', '--unmerged', '-z']);
  // After "git add" a file is no longer unmerged, even with its markers still in it. `--resolve-undo` lists those.
  const added = await git.fields(['ls-files', '--resolve-undo', '-z']);
  const pathsOf = (lines: string[]): string[] => [...new Set(lines.map((line) => line.slice(line.indexOf('\t') + 1)))];
  const conflicts: string[] = [];
  for (const path of pathsOf([...entries, ...added])) {
    const content = await files.read(join(worktree.path, path), 64 * 1024 * 1024);
    if (content && MARKER.test(content.toString('latin1'))) conflicts.push(path);
  }
  return { method, conflicts, unmerged: pathsOf(entries) };
}

/** The agent can write a rebase's list of steps, and a step can be any command. */
export async function checkRebaseSteps(files: Files, { gitDir = '', path, branch }: Worktree): Promise<void> {
  const read = (name: string): Promise<string | null | undefined> =>
    readText(files, pathStyle(gitDir).join(gitDir, 'rebase-merge', name));
  const [steps, name, ...unsafe] = await Promise.all(['git-rebase-todo', 'head-name', ...UNSAFE_FILES].map(read));
  const onlyPicks = steps?.split('\n').every((line) => /^(?:pick [0-9a-f]+\b.*|#.*|\s*)$/s.test(line));
  if (onlyPicks && name?.trim() === `refs/heads/${branch}` && unsafe.every((text) => text === null)) return;
  throw new Error(
    `This rebase does more than replay the commits of ${branch}, so Belay does not run it. Have the agent end it, or read "git status" in ${path}.`,
  );
}
