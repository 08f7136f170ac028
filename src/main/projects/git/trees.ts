import { createHash } from 'node:crypto';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Git } from './git.ts';
import { asInput, type RawPath, toRaw } from './status.ts';

export interface TreeEdits {
  remove?: RawPath[];
  /** Read from the disk. */
  add?: RawPath[];
  /** Each tree or commit takes the place of what is at its path. */
  graft?: { path: string; tree: string }[];
}

/** Writes a tree that differs from `start` by these edits, through an index of its own. */
export async function editTree(git: Git, start: string | null, edits: TreeEdits): Promise<string> {
  const { remove = [], add = [], graft = [] } = edits;
  if (start && remove.length + add.length + graft.length === 0) return start;
  const env = await emptyIndex(git);
  async function update(paths: RawPath[], ...flags: string[]): Promise<void> {
    if (paths.length > 0) await git.bytes(['update-index', ...flags, '-z', '--stdin'], { env, input: asInput(paths) });
  }
  if (start) await git.bytes(['read-tree', start], { env });
  await update([...remove, ...graft.map(({ path }) => toRaw(path))], '--force-remove');
  await update(add, '--add', '--remove', '--replace');
  for (const { path, tree } of graft) await git.bytes(['read-tree', '-i', `--prefix=${path}/`, tree], { env });
  return git.text(['write-tree', '--missing-ok'], { env });
}

export async function emptyIndex({ session }: Git): Promise<{ GIT_INDEX_FILE: string }> {
  const folder = await session.makeFolder({ empty: '' });
  return { GIT_INDEX_FILE: pathStyle(folder).join(folder, 'index') };
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
