// biome-ignore-all lint/suspicious/noControlCharactersInRegex: matching them is the point

/** Anything but text, tabs, line ends, colours and erasing within a line. */
const NOT_PLAIN = /[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*[mK])/;
const STYLE = /\x1b\[[\d;:]*m/g;

/** Whether the output asks nothing, and leaves nothing but its style behind once it has scrolled away. */
export function isPlain(text: string): boolean {
  return !NOT_PLAIN.test(text);
}

/** Plain output that waits to be parsed, less the part that would scroll away unseen. */
export class PlainLines {
  readonly #pieces: { text: string; lines: number }[] = [];
  /** The colour codes in the dropped lines, which still affect later text. Only the last use of each is needed. */
  readonly #styles = new Set<string>();
  #lines = 0;

  /** `keep` is how many line ends push out all that came before them. */
  add(text: string, keep: number): void {
    let lines = 0;
    for (let at = text.indexOf('\r\n'); at >= 0; at = text.indexOf('\r\n', at + 2)) lines++;
    this.#pieces.push({ text, lines });
    this.#lines += lines;
    for (let first = this.#pieces[0]; first && this.#lines - first.lines > keep; first = this.#pieces[0]) {
      this.#pieces.shift();
      this.#lines -= first.lines;
      this.#noteStyles(first.text);
    }
  }

  texts(): string[] {
    return [[...this.#styles].join(''), ...this.#pieces.map(({ text }) => text)];
  }

  #noteStyles(text: string): void {
    const lastReset = Math.max(0, text.lastIndexOf('\x1b[0m'));
    for (const style of text.slice(lastReset).match(STYLE) ?? []) {
      this.#styles.delete(style);
      this.#styles.add(style);
    }
  }
}
