import { nameFiles } from '../../../shared/changes.ts';
import type { CheckoutFiles } from './checkout.ts';
import { commitTree } from './commit.ts';
import { DIFF_TREE, pathsBetween } from './diff.ts';
import { filteredAmong, storedFormsBetween } from './filters.ts';
import type { Git } from './git.ts';
import { mergeCommits } from './merge.ts';
import { takeSnapshot } from './snapshot.ts';
import { toText } from './status.ts';
import { openKnownFilters } from './true-content.ts';

const APPLY = ['apply', '--whitespace=nowarn', '--no-ignore-whitespace'];
/** Keeps a command line within what Windows allows. */
const PATHS_AT_ONCE = 100;

/**
 * Brings the changes from the commit `base` to `tree` into a checkout's files, merged with what is there now.
 * Returns the files that conflict. If there are any, or if it throws, the files are as they were.
 */
export async function applyTree(files: CheckoutFiles, base: string, tree: string): Promise<string[]> {
  const { git } = files;
  const touched = new Set(await pathsBetween(git, base, tree));
  // Git would take a filtered file that is unchanged here from the index, in its stored form.
  const fromDisk = await filteredAmong(git, [...touched]);
  const look = async (): Promise<string> =>
    (await takeSnapshot(files, { fromDisk, inner: 'none', maySkip: (path) => !touched.has(path) })).tree;
  const current = await look();
  const ours = await commitTree(git, current, [base], 'checkout');
  const theirs = await commitTree(git, tree, [base], 'worktree');
  const { tree: merged, conflicts: rawConflicts } = await mergeCommits(git, ours, theirs);
  const conflicts = rawConflicts.map(toText);
  const filtered = conflicts.filter((path) => fromDisk.includes(path));
  // A conflict in a filtered file, as of Git LFS, is real only if Belay can undo the filter. Otherwise Apply is
  // refused.
  const readable = filtered.length > 0 ? await (await openKnownFilters(files)).covers(filtered) : [];
  refuseFiltered(filtered.filter((path) => !readable.includes(path)));
  if (conflicts.length > 0) return conflicts;
  if (merged === current) return [];
  refuseFiltered(await storedFormsBetween(files, current, merged));

  const input = await patchBetween(git, current, merged);
  const check = await git.attempt([...APPLY, '--check'], { input });
  if (check.code !== 0) {
    // A file that git ignores is in no snapshot, so the merge could not see that it is in the way.
    const refused = [...check.stderr.matchAll(/^error: (.+): (?:already exists in working|patch does not apply)/gm)];
    if (refused.length > 0) return refused.map(([, path = '']) => path);
    throw new Error(`Nothing was applied: ${check.stderr}`);
  }
  const applied = await git.attempt(APPLY, { input });
  if (applied.code === 0) return [];
  await restore(git, await look(), current, await pathsBetween(git, current, merged));
  throw new Error(`A file could not be written, so nothing was applied: ${applied.stderr}`);
}

function refuseFiltered(paths: string[]): void {
  if (paths.length === 0) return;
  throw new Error(
    `Nothing was applied. A Git filter stores ${nameFiles(paths)}, and the change was not made to the true content. Undo it in the worktree, or make it in your checkout.`,
  );
}

function patchBetween(git: Git, from: string, to: string, paths: string[] = []): Promise<Buffer> {
  return git.bytes([...DIFF_TREE, '--patch', '--binary', from, to, '--', ...paths]);
}

/** Git checks a whole patch before it writes, but does not undo its writes when one of them fails. */
async function restore(git: Git, halfDone: string, tree: string, paths: string[]): Promise<void> {
  for (let at = 0; at < paths.length; at += PATHS_AT_ONCE) {
    const input = await patchBetween(git, halfDone, tree, paths.slice(at, at + PATHS_AT_ONCE));
    if (input.length > 0) await git.bytes(APPLY, { input });
  }
}
