import { type Change, changesBetween, listTree, writeTree } from '../git/blobs.ts';
import type { CheckoutFiles } from '../git/checkout.ts';
import { commitTree } from '../git/commit.ts';
import { mergeCommits } from '../git/merge.ts';
import type { RawPath } from '../git/status.ts';
import { editTree } from '../git/trees.ts';
import type { Disk } from './disk.ts';

/** In trees of a few files, one that moved would pass for its whole folder. */
const NO_FOLDER_RENAMES = ['-c', 'merge.directoryRenames=false'];

/** Both trees hold only the files that the steps touch. */
export interface Outcome {
  current: string;
  merged: string;
  /** From the one to the other. */
  changes: Change[];
  conflicts: RawPath[];
}

/** A tree of these files alone, as they are on disk. */
export async function readFromDisk({ git }: CheckoutFiles, disk: Disk, names: RawPath[]): Promise<string> {
  return editTree(git, null, { add: await disk.present(names) });
}

/** Works out what the files become if each step's changes are merged into them in turn. It writes no file. */
export async function mergeSteps(files: CheckoutFiles, disk: Disk, steps: Change[][]): Promise<Outcome> {
  const { git } = files;
  const current = await readFromDisk(files, disk, [...new Set(steps.flat().map(({ name }) => name))]);
  const conflicts = new Set<RawPath>();
  let merged = current;
  for (const step of steps) {
    const now = await listTree(git, merged);
    let open = step.filter(({ name }) => !conflicts.has(name));
    // What conflicts is dropped and the rest merged again, so that a preview still shows what would become of it.
    while (open.length > 0) {
      const result = await mergeStep(files, now, open);
      if (result.conflicts.length === 0) {
        for (const { name } of open) now.delete(name);
        const entries = [...now, ...(await listTree(git, result.tree))];
        merged = await writeTree(git, entries);
        // A file and a folder of one name: Git has kept only the later.
        const kept = await listTree(git, merged);
        for (const [name] of entries) if (!kept.has(name)) conflicts.add(name);
        break;
      }
      // Git names a file that has lost its place to a folder with a suffix.
      const named = new Set(result.conflicts.flatMap((name) => [name, name.replace(/~[0-9a-f]{40,}$/, '')]));
      const failed = open.filter(({ name }) => named.has(name));
      for (const { name } of failed.length > 0 ? failed : open) conflicts.add(name);
      open = open.filter(({ name }) => !conflicts.has(name));
    }
  }
  const changes = await changesBetween(git, current, merged);
  return { current, merged, changes, conflicts: [...new Set([...conflicts, ...(await disk.blocked(changes))])] };
}

async function mergeStep(
  { git }: CheckoutFiles,
  now: Map<RawPath, Change['to']>,
  step: Change[],
): Promise<{ tree: string; conflicts: RawPath[] }> {
  const treeOf = (side: (change: Change) => Change['to']): Promise<string> =>
    writeTree(
      git,
      step.map((change) => [change.name, side(change)] as const),
    );
  const [from, to, ours] = await Promise.all([
    treeOf(({ from }) => from),
    treeOf(({ to }) => to),
    treeOf(({ name }) => now.get(name) ?? null),
  ]);
  if (ours === from || ours === to) return { tree: to, conflicts: [] };
  const base = await commitTree(git, from, [], 'base');
  const [left, right] = await Promise.all([commitTree(git, ours, [base], 'now'), commitTree(git, to, [base], 'goal')]);
  return mergeCommits(git, left, right, NO_FOLDER_RENAMES);
}
