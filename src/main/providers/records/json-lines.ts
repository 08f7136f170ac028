import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { crc32, createZstdDecompress } from 'node:zlib';
import { AnyObject, type JsonObject } from './fields.ts';
import { LineSplitter } from './line-splitter.ts';
import { type About, type Batch, type Entry, parseJson, type Source } from './reader.ts';
import type { FoundFile } from './scan.ts';

const CHUNK_BYTES = 1024 * 1024;
const FINGERPRINT_BYTES = 4096;
const HEAD_BYTES = 100;
const CLOSING_BRACE = 0x7d;

export interface Line {
  /** The line's own time, or else that of the last parsed line that had one. */
  at: number;
  /** A key for a record that has no id. */
  hash(): string;
}

export interface LineParser {
  /** Throws for a record that should be readable and is not. */
  add(record: JsonObject, line: Line): Entry[];
  /** What follows from the file ending here, for now. */
  end?(): Entry[];
  about(): About | null;
}

export interface LineFormat<State> {
  /** The field that holds a record's time. */
  timeField: string;
  /** The parser keeps in `state` whatever it needs to go on in another process. Every field starts out absent. */
  parser(state: Partial<State>): LineParser;
  /** What else the parser reports, such as a title that is kept in another file. */
  stamp?: string;
  /** Lines that the parser has no use for, and that are not worth parsing. */
  unused?: Unused;
}

export interface Unused {
  /** Matches the start of such a line. */
  head: RegExp;
  /** How every record of the file begins. */
  opening: Buffer;
}

interface Cursor<State> {
  /** Of the first byte that is not yet read. */
  offset: number;
  fingerprint: string;
  fileStamp: string;
  damagedLines: number;
  at: number;
  state: Partial<State>;
}

/** A file with one JSON object a line, which may be compressed with zstd. */
export function jsonLines<State>(file: FoundFile, format: LineFormat<State>): Source {
  const { size, mtimeMs, ctimeMs } = file.stats;
  const fileStamp = `${size} ${mtimeMs} ${ctimeMs}`;
  return {
    path: file.path,
    bytes: size,
    modifiedAt: mtimeMs,
    stamp: format.stamp ? `${fileStamp} ${crc32(format.stamp)}` : fileStamp,
    read: (cursor) => read(file, fileStamp, format, cursor),
  };
}

async function* read<State>(
  { path, stats }: FoundFile,
  fileStamp: string,
  format: LineFormat<State>,
  saved: string | null,
): AsyncGenerator<Batch> {
  const descriptor = openSync(path, 'r');
  try {
    const compressed = path.endsWith('.zst');
    const earlier = saved === null || compressed ? null : (JSON.parse(saved) as Cursor<State>);
    // A file that changed without growing was edited, perhaps in its middle.
    const appended =
      earlier &&
      (earlier.fileStamp === fileStamp || stats.size > earlier.offset) &&
      earlier.fingerprint === fingerprint(descriptor, earlier.offset);
    const cursor: Cursor<State> = appended
      ? { ...earlier, fileStamp }
      : { offset: 0, fingerprint: '', fileStamp, damagedLines: 0, at: 0, state: {} };
    const parser = format.parser(cursor.state);
    let entries: Entry[] = [];

    function take(text: string): boolean {
      const record = AnyObject.safeParse(parseJson(text)).data;
      if (!record) return false;
      const time = record[format.timeField];
      if (typeof time === 'string') cursor.at = Date.parse(time) || cursor.at;
      const line = { at: cursor.at || Math.floor(stats.mtimeMs), hash: () => `${crc32(text)}.${text.length}` };
      try {
        for (const entry of parser.add(record, line)) entries.push(entry);
      } catch {
        cursor.damagedLines++;
      }
      return true;
    }

    function batch(): Batch {
      if (!compressed) cursor.fingerprint = fingerprint(descriptor, cursor.offset);
      const taken = entries;
      entries = [];
      const { damagedLines, offset } = cursor;
      const doneBytes = compressed ? 0 : offset;
      return { about: parser.about(), entries: taken, damagedLines, doneBytes, cursor: JSON.stringify(cursor) };
    }

    const lines = new LineSplitter();
    let hasYielded = false;
    for await (const chunk of compressed ? decompress(path) : chunks(descriptor, cursor.offset)) {
      cursor.offset += lines.push(chunk, (line) => {
        if (line && format.unused && isUnused(line, format.unused)) return;
        const text = line?.toString().trim();
        if (text === undefined || (text !== '' && !take(text))) cursor.damagedLines++;
      });
      yield batch();
      hasYielded = true;
    }
    // A last line that is no JSON yet is still being written.
    const rest = lines.rest();
    const isWhole = rest && take(rest.toString().trim());
    if (isWhole) cursor.offset += rest.length;
    entries.push(...(parser.end?.() ?? []));
    if (isWhole || entries.length > 0 || !hasYielded) yield batch();
  } finally {
    closeSync(descriptor);
  }
}

/** A torn line may hide another record. It is parsed all the same, and so counts as damaged. */
function isUnused(line: Buffer, { head, opening }: Unused): boolean {
  if (!head.test(line.toString('latin1', 0, HEAD_BYTES))) return false;
  // After a crash, what never reached the disk reads as zeros.
  return line.at(-1) === CLOSING_BRACE && !line.includes(opening, 1) && !line.includes(0);
}

/** Tells a file that has grown from one that was replaced. */
function fingerprint(descriptor: number, end: number): string {
  const window = Buffer.allocUnsafe(Math.min(end, FINGERPRINT_BYTES));
  const sumAt = (start: number): number =>
    crc32(window.subarray(0, readSync(descriptor, window, 0, window.length, start)));
  return `${fstatSync(descriptor).ino} ${sumAt(0)} ${sumAt(end - window.length)}`;
}

const sharedChunk = Buffer.allocUnsafe(CHUNK_BYTES);

/** Each chunk is overwritten by the next, so a reader must be done with it before it waits. */
function* chunks(descriptor: number, start: number): Generator<Buffer> {
  for (let position = start; ; ) {
    const size = readSync(descriptor, sharedChunk, 0, CHUNK_BYTES, position);
    if (size === 0) return;
    position += size;
    yield sharedChunk.subarray(0, size);
  }
}

function decompress(path: string): AsyncIterable<Buffer> {
  // An error also destroys the last stream, and so reaches whoever reads it.
  return pipeline(createReadStream(path), createZstdDecompress({ chunkSize: CHUNK_BYTES }), () => {});
}
