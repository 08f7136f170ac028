import { DIFF_TREE } from './diff.ts';
import type { Git } from './git.ts';
import { asInput, type RawPath, rawFields } from './status.ts';
import { emptyIndex } from './trees.ts';

export const MODES = { absent: '000000', executable: '100755', link: '120000', submodule: '160000' };

/** A file or a link in a tree. */
export interface Entry {
  mode: string;
  id: string;
}

/** One path in two trees. `null` where it is absent. */
export interface Change {
  name: RawPath;
  from: Entry | null;
  to: Entry | null;
}

/** A rename is a deletion and an addition. Submodules themselves are left out. */
export async function changesBetween(git: Git, from: string, to: string, paths: string[] = []): Promise<Change[]> {
  if (from === to) return [];
  const fields = await rawFields(git, [...DIFF_TREE, '--raw', '-z', '--no-renames', from, to, '--', ...paths]);
  const entry = (mode = '', id = ''): Entry | null => (mode === MODES.absent ? null : { mode, id });
  return fields.flatMap((field, at) => {
    if (at % 2 === 1) return [];
    const [fromMode, toMode, fromId, toId] = field.slice(1).split(' ');
    if (fromMode === MODES.submodule || toMode === MODES.submodule) return [];
    return { name: fields[at + 1] ?? '', from: entry(fromMode, fromId), to: entry(toMode, toId) };
  });
}

export async function listTree(git: Git, tree: string, paths: string[] = []): Promise<Map<RawPath, Entry>> {
  const fields = await rawFields(git, ['ls-tree', '-r', '-z', tree, '--', ...paths]);
  return new Map(
    fields.map((field) => {
      const [mode = '', , id = ''] = field.split(/[ \t]/, 3);
      return [field.slice(field.indexOf('\t') + 1), { mode, id }];
    }),
  );
}

/** A tree of these files alone. */
export async function writeTree(git: Git, files: Iterable<readonly [RawPath, Entry | null]>): Promise<string> {
  const env = await emptyIndex(git);
  const lines = [...files].flatMap(([name, entry]) => (entry ? `${entry.mode} ${entry.id}\t${name}` : []));
  await git.bytes(['update-index', '-z', '--index-info'], { env, input: asInput(lines) });
  return git.text(['write-tree'], { env });
}

export async function readBlobs(git: Git, ids: string[]): Promise<Buffer[]> {
  if (ids.length === 0) return [];
  const output = await git.bytes(['cat-file', '--batch=%(objectsize)'], { input: ids.map((id) => `${id}\n`).join('') });
  let at = 0;
  return ids.map((id) => {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.toString('latin1', at, start));
    if (Number.isNaN(size)) throw new Error(`Git lacks the object ${id}.`);
    at = start + size + 1;
    return output.subarray(start, start + size);
  });
}

export function writeBlob(git: Git, content: Buffer): Promise<string> {
  return git.text(['hash-object', '-w', '--no-filters', '--stdin'], { input: content });
}
