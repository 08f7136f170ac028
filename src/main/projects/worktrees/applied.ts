// Apply can be repeated. Each one is merged from the one before, so that what the person has since done to the
// applied files is kept.
import { nameFiles, type Worktree } from '../../../shared/changes.ts';
import { applyTree } from '../git/apply.ts';
import { type CheckoutFiles, openFiles } from '../git/checkout.ts';
import { commitTree } from '../git/commit.ts';
import { pathsBetween } from '../git/diff.ts';
import { filteredAmong } from '../git/filters.ts';
import type { Git } from '../git/git.ts';
import { mergeCommits } from '../git/merge.ts';
import type { GitSession } from '../git/session.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import { toText } from '../git/status.ts';
import { emptyIndex } from '../git/trees.ts';
import { withTrueContent } from '../git/true-content.ts';
import { storeCommit, withArchive } from './archive-folder.ts';
import { checkoutOf, projectOf } from './lifecycle.ts';

/** A worktree's work beside the user's checkout. All but `base`, a commit, are trees. */
interface Sides {
  checkout: CheckoutFiles;
  base: string;
  work: string;
  /** The base with what was applied before. */
  earlier: string | null;
  /** The files of the checkout. */
  current(): Promise<string>;
}

/** Returns the files that conflict, or else the commit to remember for the next time. */
export async function applyWork(
  session: GitSession,
  worktree: Worktree,
  bringBack: boolean | undefined,
): Promise<{ conflicts: string[]; commit: string }> {
  const sides = await readSides(session, worktree);
  const { checkout, base, work, earlier } = sides;
  const { git } = checkout;
  const takenBack = await takenBackOf(sides);
  if (takenBack.length > 0 && bringBack === undefined) {
    throw new Error(
      `Nothing was applied. Your checkout no longer has what was applied earlier to ${nameFiles(takenBack)}. Look again, and choose whether to bring that back.`,
    );
  }
  const known = earlier && (await withPathsOf(git, earlier, base, bringBack ? takenBack : []));
  // Stored first, so that a full disk refuses the Apply and does not forget it.
  const commit = await commitTree(git, work, [base], 'applied');
  await storeCommit(session, checkout, worktree, commit);
  const from = known ? await commitTree(git, known, [base], 'applied earlier') : base;
  return { conflicts: await applyTree(checkout, from, work), commit };
}

/** The files that have lost, in the checkout, some of what was applied to them. */
export async function findTakenBack(session: GitSession, worktree: Worktree): Promise<string[]> {
  return worktree.applied ? takenBackOf(await readSides(session, worktree)) : [];
}

/** The files whose changes the checkout lacks, however the others got there. `null` if the worktree has no changes. */
export async function findUnapplied(session: GitSession, worktree: Worktree): Promise<string[] | null> {
  const sides = await readSides(session, worktree);
  const { checkout, base, work, earlier } = sides;
  if ((await pathsBetween(checkout.git, base, work)).length === 0) return null;
  const { changed, conflicts } = await tryMerge(sides, earlier ?? `${base}^{tree}`, work);
  return [...new Set([...changed, ...conflicts, ...(await takenBackOf(sides))])];
}

async function readSides(session: GitSession, worktree: Worktree): Promise<Sides> {
  const { applied } = worktree;
  const opened = await openFiles(session, await projectOf(session, worktree));
  const checkout = { ...opened, git: await withArchive(opened.git, worktree) };
  const { git } = checkout;
  const files = await openFiles(session, checkoutOf(worktree));
  const { tree } = await takeSnapshot(files, { inner: 'none' });
  const touched = new Set([
    ...(await pathsBetween(git, worktree.base, tree)),
    ...(applied ? await pathsBetween(git, applied.base, applied.commit) : []),
  ]);
  // What the agent has committed through a filter is true only on the disk.
  const fromDisk = await filteredAmong(files.git, [...touched]);
  const work = fromDisk.length > 0 ? (await takeSnapshot(files, { fromDisk, inner: 'none' })).tree : tree;
  const base = await withTrueContent(checkout, worktree.base, fromDisk);
  let current: Promise<string> | undefined;
  return {
    ...{ checkout, base, work },
    earlier: applied ? await onBase(git, applied.commit, base) : null,
    current() {
      const maySkip = (path: string): boolean => !touched.has(path);
      current ??= takeSnapshot(checkout, { fromDisk, inner: 'none', maySkip }).then((snapshot) => snapshot.tree);
      return current;
    },
  };
}

/** The base may have moved since, and may by now hold the applied work, edited or not. Where they differ it wins. */
async function onBase(git: Git, applied: string, base: string): Promise<string> {
  const ours = await commitTree(git, `${base}^{tree}`, [`${applied}^`], 'base');
  const { tree, conflicts } = await mergeCommits(git, ours, applied);
  return withPathsOf(git, tree, base, conflicts.map(toText));
}

/** A conflict means that the person has edited the applied lines, which is not to take them back. */
async function takenBackOf(sides: Sides): Promise<string[]> {
  if (!sides.earlier) return [];
  const { changed, conflicts } = await tryMerge(sides, `${sides.base}^{tree}`, sides.earlier);
  return changed.filter((path) => !conflicts.includes(path));
}

/** What the changes from one tree to another would do to the checkout. */
async function tryMerge(
  { checkout: { git }, base, current }: Sides,
  from: string,
  to: string,
): Promise<{ changed: string[]; conflicts: string[] }> {
  const [start, now] = await Promise.all([commitTree(git, from, [base], 'start'), current()]);
  const [ours, theirs] = await Promise.all([commitTree(git, now, [start], 'ours'), commitTree(git, to, [start], 'to')]);
  const { tree, conflicts } = await mergeCommits(git, ours, theirs);
  return { changed: await pathsBetween(git, now, tree), conflicts: conflicts.map(toText) };
}

/** A tree like `tree`, with these paths as `source` has them. */
async function withPathsOf(git: Git, tree: string, source: string, paths: string[]): Promise<string> {
  if (paths.length === 0) return tree;
  const env = await emptyIndex(git);
  await git.bytes(['read-tree', tree], { env });
  const reset = ['reset', '--quiet', '--no-refresh', '--pathspec-from-file=-', '--pathspec-file-nul', source];
  await git.bytes(reset, { env, input: paths.map((path) => `${path}\0`).join('') });
  return git.text(['write-tree', '--missing-ok'], { env });
}
