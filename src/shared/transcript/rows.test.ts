import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Line, plainText, span } from './line.ts';
import { paintAll, paintChange, type Row, wrapLine } from './rows.ts';

const widthOf = (codePoint: number) => (codePoint === 0x301 ? 0 : codePoint >= 0x3000 ? 2 : 1);
const wrap = (lines: Line[], columns: number) => lines.flatMap((line) => wrapLine(line, columns, widthOf));

function openScreen(cols: number) {
  const terminal = new xterm.Terminal({ cols, rows: 6, allowProposedApi: true });
  const buffer = terminal.buffer.active;
  let drawn: Row[] = [];
  const rows = () => Array.from({ length: drawn.length }, (_, y) => buffer.getLine(y));
  return {
    async show(lines: Line[]) {
      const next = wrap(lines, cols);
      const data = paintChange(drawn, next, buffer.cursorY) ?? paintAll(next);
      drawn = next;
      await new Promise<void>((resolve) => terminal.write(`${data}\x1b[0m`, resolve));
      expect(buffer.baseY + buffer.cursorY).toBe(next.length - 1);
    },
    rows: () => rows().map((row) => row?.translateToString(true)),
    copied: () =>
      rows()
        .map((row, y) => (y === 0 || row?.isWrapped ? '' : '\n') + row?.translateToString(true))
        .join(''),
  };
}

test('wraps between words, and fills rows with a word that fits none', async () => {
  const screen = openScreen(12);
  await screen.show([[span('plain', 'one three fourteen at https://example.com/a')]]);
  expect(screen.rows()).toEqual(['one three ', 'fourteen at ', 'https://exam', 'ple.com/a']);
});

test('cuts a preview at the edge', async () => {
  const screen = openScreen(12);
  await screen.show([[{ ...span('muted', 'one three fourteen'), preview: true }]]);
  expect(screen.rows()).toEqual(['one three f…']);
});

test('rewrites only the end while text streams, and gives up on the scrollback', () => {
  const lines = (...texts: string[]) =>
    wrap(
      texts.map((text) => [span('plain', text)]),
      20,
    );
  expect(paintChange(lines('old', 'a'), lines('old', 'ab'), 0)).not.toContain('old');
  expect(paintChange(lines('a', 'b', 'c'), lines('A', 'b', 'c'), 1)).toBeUndefined();
});

test('after any edits, copying the terminal gives exactly the lines', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'word', ' ', '漢', 'e\u0301'), maxLength: 14 });
  const line = fc.array(fc.record({ text, tone: fc.constantFrom('plain', 'bad') }), { maxLength: 2 });
  const edits = fc.array(fc.record({ drop: fc.nat(2), add: fc.array(line, { minLength: 1, maxLength: 3 }) }));
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 4, max: 20 }), edits, async (columns, steps) => {
      const screen = openScreen(columns);
      let lines: Line[] = [];
      for (const { drop, add } of steps) {
        lines = [...lines.slice(0, Math.max(0, lines.length - drop)), ...add];
        await screen.show(lines);
        expect(screen.copied()).toBe(lines.map(plainText).join('\n'));
      }
    }),
  );
});
