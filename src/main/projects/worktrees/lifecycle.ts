// Worktrees are kept in the data folder, so every session here is on this computer.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import type { Worktree } from '../../../shared/changes.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { applyTree } from '../git/apply.ts';
import { type Checkout, findCheckout, openFiles, openRefs } from '../git/checkout.ts';
import { commitTree } from '../git/commit.ts';
import { DIFF_TREE } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import type { GitSession } from '../git/session.ts';
import { type Snapshot, takeSnapshot } from '../git/snapshot.ts';

export function checkoutOf({ path, gitDir = '' }: Worktree): Checkout {
  return { root: path, gitDir };
}

/** The checkout and commit that a worktree for `cwd` would start from. */
export async function findStart(
  session: GitSession,
  cwd: string,
  addDirs: string[] = [],
): Promise<{ checkout: Checkout; base: string }> {
  const checkout = await findCheckout(session, cwd);
  const remedy = 'or work without a worktree';
  if (!checkout) throw new Error(`${cwd} is not in a Git repository. Run "git init" and commit there, ${remedy}.`);
  const { root } = checkout;
  const git = await openRefs(session, checkout);
  const base = await git.resolve('HEAD^{commit}');
  if (!base) throw new Error(`${root} has no commit for a worktree to start from. Make one, ${remedy}.`);
  for (const folder of [cwd, ...addDirs].filter((each) => each !== root && isInside(each, root))) {
    if (await git.resolve(`${base}:${relative(root, folder).replaceAll(sep, '/')}/`)) continue;
    throw new Error(`${folder} has no committed file, so a worktree would not have it. Commit it, ${remedy}.`);
  }
  return { checkout, base };
}

/** Chooses a place and a branch, and makes neither. */
export function planWorktree(parent: string, project: string, base: string, title: string): Worktree {
  const tag = randomBytes(4).toString('hex');
  const named = (text: string): string =>
    [...(text.toLowerCase().match(/[a-z0-9]{1,16}/g) ?? []).slice(0, 4), tag].join('-');
  const path = join(parent, named(basename(project)));
  return { path, branch: `belay/${named(title)}`, base, project, state: 'planned', overlaps: [] };
}

/** Returns its git folder. */
export async function makeWorktree(session: GitSession, worktree: Worktree): Promise<string> {
  const { path, branch, base } = worktree;
  const project = await openRefs(session, await projectOf(session, worktree));
  // A crash cut an earlier try short, before any agent worked there.
  if (existsSync(path)) await removeWorktree(session, worktree, { keepBranch: false });
  try {
    // Locked, so that "git worktree prune" spares it while the data folder's disk is away.
    await project.bytes(['worktree', 'add', '--quiet', '--no-checkout', '--lock', '-B', branch, path, base]);
    const checkout = await findCheckout(session, path);
    if (checkout?.root !== path) throw new Error(`Git did not make a worktree in ${path}.`);
    await (await openFiles(session, checkout, { lasting: true })).bytes(['read-tree', '--reset', '-u', 'HEAD']);
    return checkout.gitDir;
  } catch (error) {
    await removeWorktree(session, worktree, { keepBranch: false });
    throw error;
  }
}

/** Returns the files that conflict. */
export async function applyWorktree(session: GitSession, worktree: Worktree, reviewed: string): Promise<string[]> {
  const project = await projectOf(session, worktree);
  const { tree } = await wholeSnapshot(await openFiles(session, checkoutOf(worktree)));
  if (tree !== reviewed) throw new Error('The worktree has changed since it was shown. Look again, then apply.');
  return applyTree(await openFiles(session, project), worktree.base, tree);
}

/** Leaves the branch with all that the worktree holds, also if the agent has moved to another. */
export async function commitWorktree(session: GitSession, worktree: Worktree, message: string): Promise<void> {
  const checkout = checkoutOf(worktree);
  await refuseFiltered(await openFiles(session, checkout));
  const { tree, head } = await wholeSnapshot(await openFiles(session, checkout, { lasting: true }));
  const git = await openRefs(session, checkout);
  const ref = `refs/heads/${worktree.branch}`;
  const tips = [head ?? worktree.base, (await git.resolve(ref)) ?? worktree.base];
  const parents = (await git.text(['merge-base', '--independent', ...tips])).split('\n');
  const [parent = ''] = parents;
  const isCommitted = parents.length === 1 && (await git.resolve(`${parent}^{tree}`)) === tree;
  const commit = isCommitted ? parent : await commitTree(git, tree, parents, message);
  await git.bytes(['update-ref', '--no-deref', ref, commit]);
}

export async function removeWorktree(
  session: GitSession,
  worktree: Worktree,
  { keepBranch }: { keepBranch: boolean },
): Promise<void> {
  await rm(worktree.path, { recursive: true, force: true, maxRetries: 3 });
  const checkout = await findProject(session, worktree);
  if (!checkout) return;
  const project = await openRefs(session, checkout);
  // Either fails if the user got there first, and the second also spares a branch that the user has checked out.
  await project.attempt(['worktree', 'remove', '--force', '--force', worktree.path]);
  if (!keepBranch) await project.attempt(['branch', '-D', worktree.branch]);
}

async function findProject(session: GitSession, { project }: Worktree): Promise<Checkout | null> {
  return existsSync(join(project, '.git')) ? findCheckout(session, project) : null;
}

async function projectOf(session: GitSession, worktree: Worktree): Promise<Checkout> {
  const checkout = await findProject(session, worktree);
  if (checkout?.root === worktree.project) return checkout;
  throw new Error(`${worktree.project} is no longer a Git repository. Put it back, or copy from ${worktree.path}.`);
}

/** A snapshot that the folder can be deleted after. One holds nothing of a repository inside it. */
async function wholeSnapshot(git: Git): Promise<Snapshot> {
  const snapshot = await takeSnapshot(git);
  const inner = [...snapshot.repositories];
  for (const entry of await git.fields(['ls-tree', '-r', '-d', '-z', snapshot.tree])) {
    const path = /^160000 .*?\t(.*)$/s.exec(entry)?.[1];
    if (path && existsSync(join(git.folder, path, '.git'))) inner.push(path);
  }
  if (inner.length === 0) return snapshot;
  throw new Error(
    `${inner.join(', ')} in ${git.folder} is a repository of its own, and work in it would be lost. Move it out, then try again.`,
  );
}

/** Belay runs no filter, and a commit without one could hold in plain text what should be encrypted. */
async function refuseFiltered(git: Git): Promise<void> {
  const { tree, head } = await takeSnapshot(git);
  if (!head) return;
  const input = await git.bytes([...DIFF_TREE, '--name-only', '-z', '--diff-filter=d', head, tree]);
  const fields = await git.fields(['check-attr', '-z', '--stdin', 'filter'], { input });
  const paths = fields.filter((_, at) => at % 3 === 0 && !['unspecified', 'unset'].includes(fields[at + 2] ?? ''));
  if (paths.length === 0) return;
  throw new Error(
    `Committing ${paths.slice(0, 5).join(', ')} needs a Git filter, such as LFS, and Belay runs none. Commit in ${git.folder} yourself and keep the branch then, or apply instead.`,
  );
}
