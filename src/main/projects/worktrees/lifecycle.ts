import { randomBytes } from 'node:crypto';
import type { Worktree } from '../../../shared/changes.ts';
import type { RunRequest } from '../../../shared/run.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { findCheckout, openFiles, openRefs } from '../git/checkout.ts';
import type { Checkout } from '../git/facts.ts';
import type { Git } from '../git/git.ts';
import type { GitSession } from '../git/session.ts';
import { currentBranch } from './base.ts';
import { commitUncommitted } from './ready/uncommitted.ts';

const ON_ALL_CORES = ['-c', 'checkout.workers=0'];

export function checkoutOf({ path, gitDir = '' }: Worktree): Checkout {
  return { root: path, gitDir };
}

/** What a worktree would start from. */
export interface Start extends Pick<Worktree, 'base' | 'baseBranch' | 'isFromHead'> {
  checkout: Checkout;
}

export type StartChoice = Pick<RunRequest, 'base' | 'uncommitted'>;

export async function findStart(
  session: GitSession,
  cwd: string,
  addDirs: string[] = [],
  choice: StartChoice = {},
): Promise<Start> {
  const checkout = await findCheckout(session, cwd);
  const remedy = 'or work without a worktree';
  if (!checkout) throw new Error(`${cwd} is not in a Git repository. Run "git init" and commit there, ${remedy}.`);
  const { root } = checkout;
  const { relative, sep } = pathStyle(root);
  const git = await openRefs(session, checkout);
  const [head, headBranch] = await Promise.all([git.resolve('HEAD^{commit}'), currentBranch(git)]);
  const named = choice.base === undefined ? head : await git.resolve(`${choice.base}^{commit}`);
  if (!named && choice.base)
    throw new Error(`${root} has no branch or commit "${choice.base}". Fetch it, or name another.`);
  if (!named) throw new Error(`${root} has no commit for a worktree to start from. Make one, ${remedy}.`);
  if (choice.uncommitted && named !== head) {
    throw new Error('Uncommitted work belongs to the commit that is checked out. Leave out base or uncommitted.');
  }
  const base = (choice.uncommitted && (await commitUncommitted(session, checkout))) || named;
  // From a tag, a commit or a remote's branch, the work is meant for the branch that is checked out.
  const isBranch = choice.base && (await git.lineIfAny(['show-ref', '--verify', `refs/heads/${choice.base}`]));
  const baseBranch = isBranch ? choice.base : headBranch;
  for (const folder of [cwd, ...addDirs].filter((each) => each !== root && isInside(each, root))) {
    if (await git.resolve(`${base}:${relative(root, folder).replaceAll(sep, '/')}/`)) continue;
    throw new Error(`${folder} has no committed file, so a worktree would not have it. Commit it, ${remedy}.`);
  }
  return { checkout, base, baseBranch, isFromHead: base === head };
}

/** Chooses a place and a branch, and makes neither. */
export function planWorktree(
  parent: string,
  from: Pick<Worktree, 'target' | 'project' | 'base' | 'baseBranch' | 'isFromHead'>,
  title: string,
): Worktree {
  const { join, basename } = pathStyle(parent);
  const tag = randomBytes(4).toString('hex');
  const named = (text: string): string =>
    [...(text.toLowerCase().match(/[a-z0-9]{1,16}/g) ?? []).slice(0, 4), tag].join('-');
  const path = join(parent, named(basename(from.project)));
  return { ...from, path, branch: `belay/${named(title)}`, state: 'planned', overlaps: [] };
}

export async function makeWorktree(
  session: GitSession,
  planned: Worktree,
): Promise<Pick<Worktree, 'gitDir' | 'branch'>> {
  const { path, base } = planned;
  const project = await openRefs(session, await projectOf(session, planned));
  const branch = await possibleName(project, planned.branch);
  const worktree = { ...planned, branch };
  // A crash cut an earlier try short, before any agent worked there.
  if (await session.machine.files.kindOf(path)) await removeWorktree(session, worktree, { keepBranch: false });
  try {
    // Locked, so that "git worktree prune" spares it while the data folder's disk is away.
    await project.bytes(['worktree', 'add', '--quiet', '--no-checkout', '--lock', '-B', branch, path, base]);
    const checkout = await findCheckout(session, path);
    if (checkout?.root !== path) throw new Error(`Git did not make a worktree in ${path}.`);
    const { git } = await openFiles(session, checkout, { objects: 'repository' });
    await git.bytes([...ON_ALL_CORES, 'read-tree', '--reset', '-u', 'HEAD']);
    return { gitDir: checkout.gitDir, branch };
  } catch (error) {
    await removeWorktree(session, worktree, { keepBranch: false });
    throw error;
  }
}

/** Git cannot have both a branch `belay` and branches under `belay/`. */
async function possibleName(git: Git, branch: string): Promise<string> {
  return (await git.resolve('refs/heads/belay')) ? branch.replace('/', '-') : branch;
}

export async function removeWorktree(
  session: GitSession,
  worktree: Worktree,
  { keepBranch }: { keepBranch: boolean },
): Promise<void> {
  await session.machine.files.remove(worktree.path);
  const checkout = await findProject(session, worktree);
  if (!checkout) return;
  const project = await openRefs(session, checkout);
  // Failures are ignored: the user may have removed either already, or have the branch checked out.
  await project.attempt(['worktree', 'remove', '--force', '--force', worktree.path]);
  if (!keepBranch) await project.attempt(['branch', '-D', worktree.branch]);
}

/** The user's checkout, or `null` if it is gone. */
export async function findProject(session: GitSession, { project }: Worktree): Promise<Checkout | null> {
  const isThere = await session.machine.files.kindOf(pathStyle(project).join(project, '.git'));
  const checkout = isThere && (await findCheckout(session, project));
  return checkout?.root === project ? checkout : null;
}

export async function projectOf(session: GitSession, worktree: Worktree): Promise<Checkout> {
  const checkout = await findProject(session, worktree);
  if (checkout) return checkout;
  throw new Error(`${worktree.project} is no longer a Git repository. Put it back, or copy from ${worktree.path}.`);
}
