import type { Line, Tone } from './line.ts';

/** How many cells a code point takes. It must be the terminal's own table. */
export type CellWidth = (codePoint: number) => number;

/** One row of a terminal: what takes the cursor to it from the end of the row above, and what it holds. */
export interface Row {
  lead: string;
  text: string;
}

const STYLES: Record<Tone, string> = {
  plain: '0',
  muted: '0;90',
  thought: '0;3;90',
  busy: '0;34',
  good: '0;32',
  bad: '0;31',
  ask: '0;33',
  strong: '0;1',
  emphasis: '0;3',
  struck: '0;9',
  code: '0;34',
  link: '0;4',
};
const NEW_LINE = '\r\n';
/**
 * Wraps before the edge, by printing a wide blank in the last column and erasing it again. Unlike a line feed this
 * leaves the rows joined, so that a copied paragraph has no breaks in it.
 */
const EARLY_WRAP = '\x1b[9999G\u3000\r\x1b[2X';
/** A terminal gives these no cell, whatever its table says. */
const UNPRINTED = /[\u00ad\ufeff]/g;

interface Cell {
  text: string;
  tone: Tone;
  width: number;
}

function toCells(line: Line, widthOf: CellWidth): Cell[] {
  const cells: Cell[] = [];
  for (const { text, tone } of line) {
    for (const character of text.toWellFormed().replace(UNPRINTED, '')) {
      const width = widthOf(character.codePointAt(0) ?? 0);
      const last = cells.at(-1);
      if (width > 0) cells.push({ text: character, tone, width });
      else if (last) last.text += character;
    }
  }
  return cells;
}

function styled(cells: Cell[]): string {
  return cells
    .map(({ text, tone }, index) => (tone === cells[index - 1]?.tone ? text : `\x1b[${STYLES[tone]}m${text}`))
    .join('');
}

/** Wraps after a space or a wide character. A word too long for a row fills it, so that a link stays in one piece. */
export function wrapLine(line: Line, columns: number, widthOf: CellWidth): Row[] {
  const cells = toCells(line, widthOf);
  const rows: Row[] = [];
  let [start, lead] = [0, NEW_LINE];
  do {
    let [end, used] = [start, 0];
    let gap: { end: number; used: number } | undefined;
    for (let cell = cells[end]; cell && (end === start || used + cell.width <= columns); cell = cells[end]) {
      [end, used] = [end + 1, used + cell.width];
      if (cell.text === ' ' || cell.width > 1) gap = { end, used };
    }
    if (end < cells.length && line.some(({ preview }) => preview)) {
      return [{ lead, text: `${styled(cells.slice(0, end - 1))}…` }];
    }
    if (gap && end < cells.length) {
      const word = cells.slice(gap.end, gap.end + columns + 1);
      if (word.length <= columns || word.some(({ text, width }) => text === ' ' || width > 1)) ({ end, used } = gap);
    }
    rows.push({ lead, text: styled(cells.slice(start, end)) });
    [start, lead] = [end, used < columns ? EARLY_WRAP : ''];
  } while (start < cells.length);
  return rows;
}

function print(rows: Row[]): string {
  return rows.map(({ lead, text }, index) => (index === 0 ? text : lead + text)).join('');
}

/** Clears the screen and the scrollback, hides the cursor, and prints every row. */
export function paintAll(rows: Row[]): string {
  return `\x1b[?25l\x1b[H\x1b[2J\x1b[3J${print(rows)}`;
}

/**
 * Turns the rows `before` into the rows `after`, with the cursor in the last of them and `reach` rows of the screen
 * above it. Nothing can edit the scrollback, so a change up there gives `undefined`.
 */
export function paintChange(before: Row[], after: Row[], reach: number): string | undefined {
  let same = 0;
  for (const row of before) {
    if (row.text !== after[same]?.text || row.lead !== after[same]?.lead) break;
    same++;
  }
  if (same === before.length && same === after.length) return '';
  // A row whose lead is right can be rewritten in place; otherwise start with the row above it.
  const from = same < before.length && before[same]?.lead === after[same]?.lead ? same : same - 1;
  const up = before.length - 1 - from;
  if (from < 0 || up > reach) return undefined;
  // Erasing from the first column would part the row from the one that it continues.
  return `${up > 0 ? `\x1b[${up}A` : ''}\x1b[2G\x1b[J\r\x1b[X${print(after.slice(from))}`;
}
