export const MAX_LINE_BYTES = 64 * 1024 * 1024;
const LINE_FEED = 0x0a;

/** Cuts chunks into lines without decoding them. A line that is too long to hold comes as `null`. */
export class LineSplitter {
  #pieces: Buffer[] = [];
  #bytes = 0;

  /** Gives each finished line, which may be a view of the chunk. Returns how many bytes they took up. */
  push(chunk: Buffer, give: (line: Buffer | null) => void): number {
    const held = this.#bytes;
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      if (this.#bytes === 0) give(chunk.subarray(start, end));
      else {
        this.#hold(chunk.subarray(start, end));
        give(this.rest());
      }
      start = end + 1;
    }
    this.#hold(chunk.subarray(start));
    return start === 0 ? 0 : held + start;
  }

  rest(): Buffer | null {
    const line = this.#bytes > MAX_LINE_BYTES ? null : Buffer.concat(this.#pieces);
    this.#pieces = [];
    this.#bytes = 0;
    return line;
  }

  #hold(piece: Buffer): void {
    this.#bytes += piece.length;
    if (this.#bytes > MAX_LINE_BYTES) this.#pieces = [];
    else if (piece.length > 0) this.#pieces.push(Buffer.from(piece));
  }
}
