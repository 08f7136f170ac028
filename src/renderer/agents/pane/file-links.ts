import type { IBufferLine, ILink, Terminal } from '@xterm/xterm';
import { openFile } from '../../transcript/file-link.tsx';
import { findReferences } from '../../transcript/file-reference.ts';

/** Rows on either side in which a wrapped path may go on. */
const REACH = 3;

/** Makes the paths in a pane open in the editor. */
export function linkFiles(terminal: Terminal, folder: string): void {
  function linksAround(row: number): ILink[] {
    const lineAt = (y: number): IBufferLine | undefined => terminal.buffer.active.getLine(y - 1);
    let [first, last] = [row, row];
    while (first > row - REACH && lineAt(first)?.isWrapped) first--;
    while (last < row + REACH && lineAt(last + 1)?.isWrapped) last++;
    let text = '';
    /** The cell of each code unit of `text`. */
    const cells: { x: number; y: number }[] = [];
    for (let y = first; y <= last; y++) {
      for (let x = 1; x <= terminal.cols; x++) {
        const cell = lineAt(y)?.getCell(x - 1);
        text += cell?.getWidth() ? cell.getChars() || ' ' : '';
        while (cells.length < text.length) cells.push({ x, y });
      }
    }
    return findReferences(text).flatMap(({ index, text: word, reference }) => {
      const [start, end] = [cells[index], cells[index + word.length - 1]];
      return start && end ? { range: { start, end }, text: word, activate: () => openFile(folder, reference) } : [];
    });
  }
  terminal.registerLinkProvider({ provideLinks: (row, give) => give(linksAround(row)) });
}
