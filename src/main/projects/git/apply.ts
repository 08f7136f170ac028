import { commitTree } from './commit.ts';
import { DIFF_TREE } from './diff.ts';
import type { Git } from './git.ts';
import { takeSnapshot } from './snapshot.ts';

const APPLY = ['apply', '--whitespace=nowarn', '--no-ignore-whitespace'];
const UNKNOWN_OPTION = /usage: git merge-tree|unknown rev --write-tree/;
/** Keeps a command line within what Windows allows. */
const PATHS_AT_ONCE = 100;

/**
 * Brings the changes from the commit `base` to `tree` into a checkout's files, merged with what is there now.
 * Returns the files that conflict. If there are any, or if it throws, the files are as they were.
 */
export async function applyTree(git: Git, base: string, tree: string): Promise<string[]> {
  const { tree: current } = await takeSnapshot(git);
  const sides = [await commitTree(git, current, [base], 'checkout'), await commitTree(git, tree, [base], 'worktree')];
  const merge = await git.attempt(['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ...sides]);
  if (UNKNOWN_OPTION.test(merge.stderr))
    throw new Error('Applying needs Git 2.38 or later. Update it, or keep the branch.');
  const [merged, ...conflicts] = merge.stdout.toString().split('\0').filter(Boolean);
  if (conflicts.length > 0) return conflicts;
  if (merge.code !== 0 || !merged) throw new Error(`Git could not merge the changes: ${merge.stderr}`);
  if (merged === current) return [];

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
  await restore(git, current, await git.fields([...DIFF_TREE, '--name-only', '-z', current, merged]));
  throw new Error(`A file could not be written, so nothing was applied: ${applied.stderr}`);
}

function patchBetween(git: Git, from: string, to: string, paths: string[] = []): Promise<Buffer> {
  return git.bytes([...DIFF_TREE, '--patch', '--binary', from, to, '--', ...paths]);
}

/** Git checks a whole patch before it writes, but does not undo its writes when one of them fails. */
async function restore(git: Git, tree: string, paths: string[]): Promise<void> {
  const { tree: halfDone } = await takeSnapshot(git);
  for (let at = 0; at < paths.length; at += PATHS_AT_ONCE) {
    const input = await patchBetween(git, halfDone, tree, paths.slice(at, at + PATHS_AT_ONCE));
    if (input.length > 0) await git.bytes(APPLY, { input });
  }
}
