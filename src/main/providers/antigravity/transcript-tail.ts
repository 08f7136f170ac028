import type { RunEvent } from '../../../shared/event.ts';
import type { Files } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { AnyObject } from '../records/fields.ts';
import { LineSplitter } from '../records/line-splitter.ts';
import { type About, parseJson } from '../records/reader.ts';
import { Steps } from './history/steps.ts';

const CHUNK_BYTES = 1024 * 1024;
/** Read again each time, to tell a file that has grown from one that was rewritten. */
const OVERLAP_BYTES = 1024;

/** How far a file has been read. */
interface Progress {
  offset: number;
  lastBytes: Buffer;
  /** The time of the last step that had one. */
  at: number;
  lines: LineSplitter;
  steps: Steps;
}

/** Reads a conversation's transcript as it grows, on whichever machine it is. */
export class TranscriptTail {
  readonly #files: Files;
  readonly #path: string;
  readonly #about: About;
  /** Compaction rewrites the file, which is then read from its start. */
  readonly #given = new Set<string>();
  readonly #events: RunEvent[] = [];
  #progress: Progress;

  /** `folder` is the conversation's `.system_generated`. */
  constructor(files: Files, folder: string, about: About) {
    this.#files = files;
    this.#path = pathStyle(folder).join(folder, 'logs', 'transcript.jsonl');
    this.#about = about;
    this.#progress = this.#atStart();
  }

  /** The events that no earlier call has given. Calls must not overlap. */
  async read(): Promise<RunEvent[]> {
    while (await this.#readChunk());
    // A last line that is no JSON yet is still being written.
    const { lines } = this.#progress;
    const rest = lines.rest();
    if (rest && !this.#take(rest)) lines.push(rest, () => {});
    return this.#events.splice(0);
  }

  /** Says whether there may be more. */
  async #readChunk(): Promise<boolean> {
    const progress = this.#progress;
    const known = progress.lastBytes;
    const bytes = await this.#files.read(this.#path, CHUNK_BYTES, progress.offset - known.length);
    if (!bytes) return false;
    if (!bytes.subarray(0, known.length).equals(known)) {
      this.#progress = this.#atStart();
      return true;
    }
    progress.lines.push(bytes.subarray(known.length), (line) => line && this.#take(line));
    progress.offset += bytes.length - known.length;
    progress.lastBytes = Buffer.from(bytes.subarray(-OVERLAP_BYTES));
    return bytes.length === CHUNK_BYTES;
  }

  /** Says whether the line was JSON. */
  #take(line: Buffer): boolean {
    const progress = this.#progress;
    const record = AnyObject.safeParse(parseJson(line.toString().trim())).data;
    if (!record) return false;
    progress.at = Date.parse(String(record.created_at)) || progress.at;
    try {
      for (const { key, event } of progress.steps.add(record, progress)) {
        // A step that was still running is written again under the same key.
        const name = `${key} ${event.type}`;
        if (!this.#given.has(name)) this.#events.push(event);
        this.#given.add(name);
      }
    } catch {
      // A step of an unknown shape must not hide those after it.
    }
    return true;
  }

  #atStart(): Progress {
    const steps = new Steps(this.#about, {}, true);
    return { offset: 0, lastBytes: Buffer.alloc(0), at: 0, lines: new LineSplitter(), steps };
  }
}
