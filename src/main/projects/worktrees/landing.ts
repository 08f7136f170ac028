// What Apply and Keep branch check before they change anything, and the commit of Keep branch.

import { describeBranch, nameFiles, type Worktree } from '../../../shared/changes.ts';
import { type CheckoutFiles, openFiles, openRefs } from '../git/checkout.ts';
import { commitTree } from '../git/commit.ts';
import { compareWithCommit } from '../git/compare.ts';
import { DIFF_TREE } from '../git/diff.ts';
import { filteredAmong, storedFormsBetween } from '../git/filters.ts';
import { listIgnored } from '../git/ignored.ts';
import type { GitSession } from '../git/session.ts';
import { type Snapshot, takeSnapshot, versionOf } from '../git/snapshot.ts';
import { currentBranch } from './base.ts';
import { checkoutOf, findProject, projectOf } from './lifecycle.ts';
import { withoutCopies } from './ready/copies.ts';
import { untouchedSubmodules } from './ready/submodules.ts';

/**
 * Throws if deleting the worktree would lose what neither a patch nor a commit can hold, apart from the ignored files
 * that the person has agreed to lose. Returns the version of its files.
 */
export async function checkRemovable(
  session: GitSession,
  worktree: Worktree,
  mayDelete: (path: string) => boolean,
): Promise<string> {
  const files = await openFiles(session, checkoutOf(worktree));
  const [snapshot, ignored] = await Promise.all([takeSnapshot(files, { maySkip: () => true }), listIgnored(files.git)]);
  if (snapshot.problems.length > 0) throw new Error(snapshot.problems.join(' '));
  if (snapshot.inner.length > 0) await checkInner(files, worktree, snapshot);
  const unseen = (await withoutCopies(session.machine.files, worktree, ignored)).filter((path) => !mayDelete(path));
  if (unseen.length === 0) return versionOf(snapshot);
  throw new Error(
    `Git ignores ${nameFiles(unseen)}, which would be deleted with the worktree. Look again, and confirm that.`,
  );
}

/** Only a submodule that is still as Belay checked it out may go with the worktree. */
async function checkInner(files: CheckoutFiles, worktree: Worktree, snapshot: Snapshot): Promise<void> {
  const changed = (await compareWithCommit(files.git, worktree.base, snapshot)).files.map(({ path }) => path);
  const changedIn = (folder: string): string[] => changed.filter((path) => path.startsWith(`${folder}/`));
  const untouched = await untouchedSubmodules(files, snapshot.inner, worktree.submodules);
  const inner = snapshot.inner.filter((folder) => !untouched.includes(folder) || changedIn(folder).length > 0);
  if (inner.length === 0) return;
  const inside = [...new Set(inner.flatMap(changedIn))];
  const lost = inside.length > 0 ? nameFiles(inside) : 'what it holds';
  throw new Error(
    `${nameFiles(inner.map((folder) => `${folder}/`))} in ${worktree.path} is a repository of its own, and ${lost} would be left behind. Move it out, then try again.`,
  );
}

/** The branch that Apply would change. */
export async function checkoutBranch(session: GitSession, worktree: Worktree): Promise<string | null | undefined> {
  const project = await findProject(session, worktree);
  return project ? currentBranch(await openRefs(session, project)) : undefined;
}

/** `onto` is the branch that the person means, by default the one it came from. */
export async function checkDestination(
  session: GitSession,
  worktree: Worktree,
  onto = worktree.baseBranch,
): Promise<void> {
  const project = await projectOf(session, worktree);
  const branch = await currentBranch(await openRefs(session, project));
  if (onto !== undefined && branch !== onto) {
    throw new Error(
      `Nothing was applied, because your checkout is on ${describeBranch(branch)} and not on ${describeBranch(onto)}. Switch back, or look again and confirm that.`,
    );
  }
}

/** Leaves the branch with all that the worktree holds, also if the agent has moved to another. */
export async function commitWorktree(session: GitSession, worktree: Worktree, message: string): Promise<void> {
  const checkout = checkoutOf(worktree);
  await refuseFiltered(session, worktree);
  const { tree, head } = await takeSnapshot(await openFiles(session, checkout, { objects: 'repository' }), {
    inner: 'none',
  });
  const git = await openRefs(session, checkout);
  const ref = `refs/heads/${worktree.branch}`;
  const tips = [head ?? worktree.base, (await git.resolve(ref)) ?? worktree.base];
  const parents = (await git.text(['merge-base', '--independent', ...tips])).split('\n');
  const [parent = ''] = parents;
  const isCommitted = parents.length === 1 && (await git.resolve(`${parent}^{tree}`)) === tree;
  const commit = isCommitted ? parent : await commitTree(git, tree, parents, message);
  await git.bytes(['update-ref', '--no-deref', ref, commit]);
}

/** A commit without the filter could hold in plain text what should be encrypted, or a pointer that leads nowhere. */
async function refuseFiltered(session: GitSession, worktree: Worktree): Promise<void> {
  const files = await openFiles(session, checkoutOf(worktree));
  const { git } = files;
  const { tree, head } = await takeSnapshot(files, { inner: 'none' });
  if (!head) return;
  const written = await git.fields([...DIFF_TREE, '--name-only', '-z', '--diff-filter=d', head, tree]);
  const paths = new Set([...(await filteredAmong(git, written)), ...(await storedFormsBetween(files, head, tree))]);
  if (paths.size === 0) return;
  throw new Error(
    `Committing ${nameFiles([...paths])} needs a Git filter, such as LFS. Use Commit first, which runs your own Git, and keep the branch then.`,
  );
}
