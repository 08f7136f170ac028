import type { ChangedFile } from '../../../shared/changes.ts';
import { type Difference, diffTrees } from './diff.ts';
import type { Git } from './git.ts';
import type { Snapshot } from './snapshot.ts';
import { editTree } from './trees.ts';

type Side = Pick<Snapshot, 'tree' | 'large' | 'inner' | 'borrowed'>;

/** What differs between two snapshots. A large file is listed without a diff. */
export async function compareSnapshots(git: Git, before: Side, after: Side, paths: string[] = []): Promise<Difference> {
  const both = git.borrowing([...before.borrowed, ...after.borrowed]);
  const { files, diffs, unlisted } = await diffTrees(both, before.tree, after.tree, paths);
  const [was, is] = [before, after].map(({ large }) => new Map(large.map((file) => [file.path, file])));
  const largePaths = new Set([...before.large, ...after.large].map(({ path }) => path));
  const large = [...largePaths].flatMap((path): ChangedFile[] => {
    const [old, now] = [was?.get(path), is?.get(path)];
    if (old?.stamp === now?.stamp) return [];
    const inTrees = files.find((file) => file.path === path)?.kind;
    const isNew = !old && !now?.tracked && inTrees === undefined;
    const isGone = !now && (inTrees === 'deleted' || (!old?.tracked && inTrees === undefined));
    const kind = isNew ? 'added' : isGone ? 'deleted' : 'modified';
    return [{ path, kind, binary: true, additions: 0, deletions: 0, cut: false }];
  });
  // An inner repository is listed as its files.
  const hidden = new Set([...largePaths, ...before.inner, ...after.inner]);
  const isShown = (_: unknown, at: number): boolean => !hidden.has(files[at]?.path ?? '');
  return {
    files: [...files.filter(isShown), ...large],
    diffs: [...diffs.filter(isShown), ...large.map(() => '')],
    unlisted,
  };
}

/** What differs from a commit. A submodule that is checked out is compared with the version that the commit names. */
export async function compareWithCommit(outer: Git, commit: string, snapshot: Snapshot): Promise<Difference> {
  const git = outer.borrowing(snapshot.borrowed);
  let tree = commit;
  for (const path of snapshot.inner) {
    const named = await git.resolve(`${tree}:${path}`);
    if (named && (await git.resolve(`${named}^{commit}`)))
      tree = await editTree(git, tree, { graft: [{ path, tree: named }] });
  }
  return compareSnapshots(git, { tree, large: [], inner: [], borrowed: [] }, snapshot);
}
