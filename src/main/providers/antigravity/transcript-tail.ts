import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunEvent } from '../../../shared/event.ts';
import { jsonLines } from '../records/json-lines.ts';
import type { About } from '../records/reader.ts';
import { type State, Steps } from './history/steps.ts';

/** Reads a conversation's transcript as it grows. */
export class TranscriptTail {
  readonly #path: string;
  readonly #about: About;
  /** Compaction rewrites the file, which is then read from its start. */
  readonly #given = new Set<string>();
  #cursor: string | null = null;
  #stamp = '';

  /** `folder` is the conversation's `.system_generated`. */
  constructor(folder: string, about: About) {
    this.#path = join(folder, 'logs', 'transcript.jsonl');
    this.#about = about;
  }

  /** The events that no earlier call has given. */
  async read(): Promise<RunEvent[]> {
    const stats = statSync(this.#path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    const parser = (state: Partial<State>): Steps => new Steps(this.#about, state, true);
    const source = jsonLines({ path: this.#path, stats }, { timeField: 'created_at', parser });
    if (source.stamp === this.#stamp) return [];
    const events: RunEvent[] = [];
    for await (const { entries, cursor } of source.read(this.#cursor)) {
      this.#cursor = cursor;
      for (const { key, event } of entries.filter((entry) => 'event' in entry)) {
        // A step that was still running is written again under the same key.
        const name = `${key} ${event.type}`;
        if (!this.#given.has(name)) events.push(event);
        this.#given.add(name);
      }
    }
    this.#stamp = source.stamp;
    return events;
  }
}
