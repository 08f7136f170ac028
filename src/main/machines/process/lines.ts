import type { Readable } from 'node:stream';

const LINE_FEED = 0x0a;

export interface LineHandlers {
  line(text: string): void;
  /** Called once for a line over the limit, as soon as it is. The line is skipped without being held. */
  tooLong(): void;
}

/** Splits on line feeds alone, in linear time and bounded memory, which `node:readline` does not promise. */
export function readLines(stream: Readable, maxBytes: number, handlers: LineHandlers): void {
  let pieces: Buffer[] = [];
  let size = 0;

  function add(piece: Buffer): void {
    const wasWithinLimit = size <= maxBytes;
    size += piece.length;
    if (size <= maxBytes) pieces.push(piece);
    else if (wasWithinLimit) {
      pieces = [];
      handlers.tooLong();
    }
  }

  function finish(): void {
    const text = Buffer.concat(pieces).toString().trim();
    pieces = [];
    size = 0;
    if (text) handlers.line(text);
  }

  stream.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, end));
      finish();
      start = end + 1;
    }
    add(chunk.subarray(start));
  });
  stream.on('end', finish);
}
