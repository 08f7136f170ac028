import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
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
  if (start) await fillIndex(git, start, env);
  await update([...remove, ...graft.map(({ path }) => toRaw(path))], '--force-remove');
  await update(add, '--add', '--remove', '--replace');
  for (const { path, tree } of graft) await git.bytes(['read-tree', '-i', `--prefix=${path}/`, tree], { env });
  return git.text(['write-tree', '--missing-ok'], { env });
}

/** To read a large tree takes most of the time of an edit, so the index of the latest one is kept. `tree` is an id. */
async function fillIndex(git: Git, tree: string, env: { GIT_INDEX_FILE: string }): Promise<void> {
  const read = (): Promise<Buffer> => git.bytes(['read-tree', tree], { env });
  if (!git.session.remembers) return void (await read());
  const fresh = (): Promise<Buffer> => read().then(() => readFile(env.GIT_INDEX_FILE));
  await writeFile(env.GIT_INDEX_FILE, await git.session.recall('index of a tree', async () => tree, fresh));
}

export async function emptyIndex({ session }: Git): Promise<{ GIT_INDEX_FILE: string }> {
  const folder = await session.makeFolder({ empty: '' });
  return { GIT_INDEX_FILE: pathStyle(folder).join(folder, 'index') };
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
