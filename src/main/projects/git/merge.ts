import type { Git } from './git.ts';
import type { RawPath } from './status.ts';

const UNKNOWN_OPTION = /usage: git merge-tree|unknown rev --write-tree/;
const MERGE_TREE = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z'];

/** Merges two commits without touching a file. Where there are conflicts, the tree holds their markers. */
export async function mergeCommits(
  git: Git,
  ours: string,
  theirs: string,
  settings: string[] = [],
): Promise<{ tree: string; conflicts: RawPath[] }> {
  const { code, stdout, stderr } = await git.attempt([...settings, ...MERGE_TREE, ours, theirs]);
  if (UNKNOWN_OPTION.test(stderr)) throw new Error('Merging changes needs Git 2.38 or later. Update it.');
  const [tree, ...conflicts] = stdout.toString('latin1').split('\0').filter(Boolean);
  if (!tree || (code !== 0 && conflicts.length === 0)) throw new Error(`Git could not merge the changes: ${stderr}`);
  return { tree, conflicts };
}
