import { useRef } from 'react';
import type { ChangeSet } from '../../../shared/changes.ts';
import { call } from '../../host/connection.ts';
import { type Fetched, useFetched } from '../../host/use-fetched.ts';
import { type DiffFile, toDiffFile } from './model.ts';
import { inTreeOrder } from './tree.ts';

/** The files of these sets with their diffs, oldest turn first. A set is fetched again only when it has changed. */
export function useDiffFiles(id: number, sets: ChangeSet[]): Fetched<DiffFile[]> {
  const loaded = useRef(new Map<number, DiffFile[]>());
  async function load(set: ChangeSet): Promise<DiffFile[]> {
    const known = loaded.current.get(set.turn) ?? [];
    if (known[0]?.set.tree === set.tree && known[0].set.from === set.from) return known;
    const { set: current, diffs } = await call('diffs.ofSet', { id, turn: set.turn });
    const earlier = new Map(known.map((file) => [file.key, file]));
    const files = inTreeOrder(current.files.map((file, at) => toDiffFile(current, file, diffs[at] ?? '', earlier)));
    loaded.current.set(set.turn, files);
    return files;
  }
  const changed = sets.filter(({ files }) => files.length > 0);
  const version = changed.map(({ turn, from, tree }) => [turn, from, tree]);
  return useFetched(id, async () => (await Promise.all(changed.map(load))).flat(), { version });
}
