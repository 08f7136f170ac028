import type { DiffLine } from '../../../shared/diff-lines.ts';
import { locate, type Note } from '../comments/notes.ts';
import { type Context, type DiffFile, type Pair, pairLines, type Stretch, stretchesOf } from './model.ts';

export type Layout = 'unified' | 'split';

export type Row = { file: DiffFile } & (
  | Extract<Stretch, { kind: 'gap' }>
  /** One line, or a pair of them side by side. `among` is their stretch, which highlighting needs. */
  | { kind: 'line'; cells: [DiffLine] | Pair; among: DiffLine[] }
  /** `adrift` if its line is not among those shown. */
  | { kind: 'note'; note: Note; adrift: boolean }
  | { kind: 'end'; isOpen: boolean }
);

export interface RowOptions {
  layout: Layout;
  isOpen: boolean;
  context: Context | undefined;
  notes: Note[];
}

/** The rows under a file's heading. There is always one. */
export function rowsOf(file: DiffFile, { layout, isOpen, context, notes }: RowOptions): Row[] {
  const end: Row = { file, kind: 'end', isOpen };
  if (!isOpen) return [end];
  const stretches = stretchesOf(file, context);
  const all = notes.length > 0 ? stretches.flatMap((each) => (each.kind === 'lines' ? each.lines : [])) : [];
  const notesOn = Map.groupBy(notes, ({ anchor }) => locate(anchor, all));
  const noteRows = (line: DiffLine | undefined): Row[] =>
    (notesOn.get(line) ?? []).map((note) => ({ file, kind: 'note', note, adrift: !line }));
  const rows = noteRows(undefined);
  // A new or deleted file has only one side to show.
  const isSplit = layout === 'split' && file.kind !== 'added' && file.kind !== 'deleted';
  for (const stretch of stretches) {
    if (stretch.kind === 'gap') {
      rows.push({ file, ...stretch });
      continue;
    }
    const among = stretch.lines;
    for (const cells of isSplit ? pairLines(among) : among.map((line): [DiffLine] => [line])) {
      rows.push({ file, kind: 'line', cells, among });
      if (notes.length > 0) for (const line of new Set(cells)) if (line) rows.push(...noteRows(line));
    }
  }
  rows.push(end);
  return rows;
}
