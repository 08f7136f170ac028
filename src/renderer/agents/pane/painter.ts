import type { Terminal } from '@xterm/xterm';
import { CELL_WIDTHS } from '../../../shared/cell-widths.ts';
import type { Line } from '../../../shared/transcript/line.ts';
import { paintAll, paintChange, type Row, wrapLine } from '../../../shared/transcript/rows.ts';

/** The rows in view, and the number of the first, for a reader who has scrolled up. */
export interface Bookmark {
  rows: Row[];
  place: number;
}

/** Keeps a terminal showing a transcript, writing as little as it can. */
export class Painter {
  readonly #terminal: Terminal;
  #blocks: Line[][] = [];
  #rows: Row[] = [];
  #wrapped = new WeakMap<Line[], Row[]>();
  #columns = 0;
  /** Set when the terminal no longer holds `#rows` as they were written. */
  #resized = false;
  #painting: Promise<void> = Promise.resolve();
  /** Where to scroll after the next painting of every row. */
  #bookmark: Bookmark | undefined;
  #left = false;

  constructor(terminal: Terminal, bookmark?: Bookmark) {
    this.#bookmark = bookmark;
    this.#terminal = terminal;
    terminal.onResize(() => {
      this.#resized = true;
      void this.show(this.#blocks);
    });
  }

  /** Resolves once the terminal has parsed it. */
  show(blocks: Line[][]): Promise<void> {
    this.#blocks = blocks;
    this.#painting = this.#painting.then(() => this.#paint());
    return this.#painting;
  }

  /** To be called before the terminal is disposed of, which throws when it is used after that. */
  leave(): Bookmark | undefined {
    this.#left = true;
    const { viewportY, baseY } = this.#terminal.buffer.active;
    if (this.#bookmark || viewportY === baseY) return this.#bookmark;
    return { rows: this.#rows.slice(viewportY, viewportY + this.#terminal.rows), place: viewportY };
  }

  #wrap(block: Line[]): Row[] {
    const rows =
      this.#wrapped.get(block) ?? block.flatMap((line) => wrapLine(line, this.#columns, CELL_WIDTHS.wcwidth));
    this.#wrapped.set(block, rows);
    return rows;
  }

  async #paint(): Promise<void> {
    if (this.#left) return;
    const terminal = this.#terminal;
    const { cursorY, viewportY, baseY } = terminal.buffer.active;
    const rewrapped = terminal.cols !== this.#columns;
    if (rewrapped) [this.#columns, this.#wrapped] = [terminal.cols, new WeakMap()];
    const [before, after] = [this.#rows, this.#blocks.flatMap((block) => this.#wrap(block))];
    const change = this.#resized ? undefined : paintChange(before, after, cursorY);
    [this.#rows, this.#resized] = [after, false];
    if (change === '') return;

    if (after.length > (terminal.options.scrollback ?? 0)) terminal.options.scrollback = after.length * 2;
    await new Promise<void>((resolve) => terminal.write(change ?? paintAll(after), resolve));
    if (this.#left || change !== undefined || after.length === 0) return;
    const bookmark = this.#bookmark;
    this.#bookmark = undefined;
    if (bookmark) terminal.scrollToLine(findAgain(bookmark.rows, after, bookmark.place));
    else if (viewportY === baseY) terminal.scrollToBottom();
    else if (rewrapped) terminal.scrollToLine(Math.round((viewportY / baseY) * terminal.buffer.active.baseY));
    else terminal.scrollToLine(findAgain(before.slice(viewportY, viewportY + terminal.rows), after, viewportY));
  }
}

/** Where the rows that a person was reading are now, after rows above them came or went. */
function findAgain(reading: Row[], rows: Row[], oldPlace: number): number {
  const likeness = (place: number): number => reading.filter(({ text }, n) => rows[place + n]?.text === text).length;
  return rows.reduce((best, _row, place) => (likeness(place) > likeness(best) ? place : best), oldPlace);
}
