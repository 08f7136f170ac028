import type { DiffFile } from './model.ts';

export interface TreeRow {
  key: string;
  label: string;
  depth: number;
  /** Absent for a folder or a turn. */
  file?: DiffFile;
}

/** As a tree lists them: folders first, then by name. */
export function inTreeOrder<File extends { path: string }>(files: File[]): File[] {
  const keyed = files.map((file) => ({ file, key: file.path.replace(/([^/]*)\//g, '\0$1\0').toLowerCase() }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ file }) => file);
}

/** A folder that holds only another shares its row. The contents of those in `closed` are left out. */
export function treeRows(files: DiffFile[], closed: ReadonlySet<string>, byTurn: boolean): TreeRow[] {
  function under(own: DiffFile[], prefix: string, depth: number, label = ''): TreeRow[] {
    const groups = Map.groupBy(own, ({ path }) => /^[^/]*\/?/.exec(path.slice(prefix.length))?.[0] ?? '');
    const [only] = groups.keys();
    if (label && groups.size === 1 && only?.endsWith('/')) return under(own, prefix + only, depth, label + only);
    const inner = label ? depth + 1 : depth;
    const contents = (): TreeRow[] =>
      [...groups].flatMap(([name, inside]) =>
        name.endsWith('/')
          ? under(inside, prefix + name, inner, name)
          : inside.map((file) => ({ key: file.key, label: name, depth: inner, file })),
      );
    return label
      ? branch({ key: `${own[0]?.set.turn} ${prefix}`, label: label.slice(0, -1), depth }, contents)
      : contents();
  }
  const branch = (row: TreeRow, contents: () => TreeRow[]): TreeRow[] =>
    closed.has(row.key) ? [row] : [row, ...contents()];
  if (!byTurn) return under(files, '', 0);
  return [...Map.groupBy(files, ({ set }) => set.turn)].flatMap(([turn, own]) =>
    branch({ key: `turn ${turn}`, label: `Turn ${turn}`, depth: 0 }, () => under(own, '', 1)),
  );
}
