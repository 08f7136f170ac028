import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ChangeSet } from '../../../shared/changes.ts';
import { anchorAt, locate, notesMessage } from '../comments/notes.ts';
import { cutInto, syntaxSpans, wordSpans } from './highlight.ts';
import { pairLines, stretchesOf, toDiffFile } from './model.ts';
import { inTreeOrder, treeRows } from './tree.ts';

const SET: ChangeSet = { turn: 0, tree: 't', files: [], unlisted: 0, problem: null };

function fileOf(before: string[], after: string[], path = 'a.ts') {
  const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  const { hunks } = structuredPatch('', '', text(before), text(after), '', '', { context: 3 });
  const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;
  const diff = hunks.flatMap((h) => [
    `@@ -${range(h.oldStart, h.oldLines)} +${range(h.newStart, h.newLines)} @@`,
    ...h.lines,
  ]);
  const file = { path, kind: 'modified', binary: false, additions: 1, deletions: 1, cut: false } as const;
  return toDiffFile(SET, file, text(diff), new Map());
}

const linesOf = (before: string[], after: string[]) => fileOf(before, after).hunks.flatMap(({ lines }) => lines);

test('with all context shown, each side is its whole file, rightly numbered', () => {
  const edit = fc.record({
    at: fc.nat(60),
    remove: fc.nat(3),
    add: fc.array(fc.constantFrom('x', '', '@@ -1 +1 @@'), { maxLength: 3 }),
  });
  fc.assert(
    fc.property(fc.nat(60), fc.array(edit, { maxLength: 4 }), (length, edits) => {
      const before = Array.from({ length }, (_, at) => `line ${at}`);
      const after = edits.reduce((lines, { at, remove, add }) => lines.toSpliced(at, remove, ...add), before);
      const file = fileOf(before, after);
      fc.pre(file.hunks.length > 0);
      const shown = Object.fromEntries(Array.from({ length: 9 }, (_, gap) => [gap, 99]));
      const pairs = stretchesOf(file, { stamp: file.stamp, lines: after, shown }).flatMap((each) =>
        each.kind === 'lines' ? pairLines(each.lines) : [],
      );
      const numbered = (lines: string[]) => lines.map((text, at) => `${at + 1} ${text}`);
      expect(pairs.flatMap(([line]) => (line ? `${line.before} ${line.text}` : []))).toEqual(numbered(before));
      expect(pairs.flatMap(([, line]) => (line ? `${line.after} ${line.text}` : []))).toEqual(numbered(after));
    }),
  );
});

test('a comment follows its line, among lines that say the same, and is sent with its present number', () => {
  const first = linesOf([], ['a', '}', 'b', '}']);
  const anchor = anchorAt(first[3] ?? { sign: '', text: '' }, first);
  const moved = ['x', 'y', 'a', '}', 'b', '}'];
  expect(locate(anchor, linesOf([], moved))?.after).toBe(6);
  expect(locate(anchor, linesOf([], ['a']))).toBeUndefined();
  expect(notesMessage([{ id: '1', path: 'a.ts', anchor, text: 'Why?' }], [fileOf([], moved)])).toContain(
    'a.ts, line 6:\n> }\n\nWhy?',
  );
});

test('syntax and changed words are marked together', () => {
  const lines = linesOf(['const limit = 10;'], ['const limit = 25;']);
  const [, line = { sign: '', text: '' }] = lines;
  expect(
    cutInto(line.text, [...syntaxSpans('a.ts', line, lines), ...wordSpans(line, lines)]).filter(
      (piece) => piece.className,
    ),
  ).toEqual([
    { text: 'const', className: 'hljs-keyword' },
    { text: '25', className: 'hljs-number bg-good/20 text-ink!' },
  ]);
});

test('the tree has folders first, and joins those that hold only another', () => {
  const files = inTreeOrder(
    ['a.ts', 'src/x/y/b.ts', 'src/x/y/z/c.ts', 'lib/d.ts'].map((path) => fileOf([], ['x'], path)),
  );
  const rows = treeRows(files, new Set(['0 lib/']), false).map(({ depth, label }) => `${depth} ${label}`);
  expect(rows).toEqual(['0 lib', '0 src/x/y', '1 z', '2 c.ts', '1 b.ts', '0 a.ts']);
});
