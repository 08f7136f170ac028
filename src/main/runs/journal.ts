import type { RunEvent } from '../../shared/event.ts';
import type { Run } from '../../shared/run.ts';
import type { Topics } from '../callers/topics.ts';
import { explainStorageError } from '../storage/database.ts';
import type { RunBatch, RunStore } from '../storage/run-store.ts';

const BATCH_MS = 25;
const RETRY_MS = 1000;
const MAX_PIECE_CHARS = 64 * 1024;

type Piece = Extract<RunEvent, { type: 'text' | 'reasoning' | 'tool-output' }>;

export function isPiece(event: RunEvent): event is Piece {
  return event.type === 'text' || event.type === 'reasoning' || event.type === 'tool-output';
}

/** Numbers events, stores them in batches with their run's state, and only then publishes them. */
export class Journal {
  /** Why nothing can be stored. What is waiting stays in memory until it can. */
  problem: string | null = null;
  readonly #store: RunStore;
  readonly #path: string;
  readonly #topics: Topics;
  #waiting = new Map<number, Required<RunBatch>>();
  #timer: NodeJS.Timeout | undefined;

  constructor(store: RunStore, path: string, topics: Topics) {
    this.#store = store;
    this.#path = path;
    this.#topics = topics;
  }

  /** Throws, naming the cause, if the run cannot be stored. */
  create(draft: Omit<Run, 'id'>): Run {
    try {
      return this.#store.create(draft);
    } catch (error) {
      throw new Error(explainStorageError(error, this.#path));
    }
  }

  /** The run as last published, or as it stands while nothing can be stored. */
  get(id: number): Run | undefined {
    const unsaved = this.problem === null ? undefined : this.#waiting.get(id)?.run;
    return unsaved ? structuredClone(unsaved) : this.#store.get(id);
  }

  append(run: Run, event: RunEvent, at: number): void {
    const { events } = this.#batchOf(run);
    if (!isPiece(event)) {
      events.push({ seq: ++run.lastSeq, at, event });
      return;
    }
    for (let rest = event.text; rest !== ''; ) {
      const splitsPair = /[\ud800-\udbff]/.test(rest.charAt(MAX_PIECE_CHARS - 1));
      const text = rest.slice(0, MAX_PIECE_CHARS + Number(splitsPair));
      rest = rest.slice(text.length);
      const last = events.at(-1)?.event;
      const continues = last && isPiece(last) && last.type === event.type && last.id === event.id;
      if (continues && last.text.length + text.length <= MAX_PIECE_CHARS) last.text += text;
      else events.push({ seq: ++run.lastSeq, at, event: { ...event, text } });
    }
  }

  /** Notes that the run's state has changed. */
  touch(run: Run): void {
    this.#batchOf(run);
  }

  /** Makes a write to another table in the transaction that next stores the run. */
  alongside(run: Run, write: () => void): void {
    this.#batchOf(run).writes.push(write);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const batches = this.#waiting;
    if (batches.size === 0) return;
    let problem: string | null = null;
    try {
      this.#store.save(batches.values());
      this.#waiting = new Map();
    } catch (error) {
      problem = explainStorageError(error, this.#path);
      this.#timer = setTimeout(() => this.flush(), RETRY_MS);
    }
    if (problem !== this.problem) {
      this.problem = problem;
      this.#topics.bump('host');
    }
    for (const id of [...batches.keys()]) this.#topics.notify(`run:${id}`);
    if (problem === null) this.#topics.bump('runs');
  }

  close(): void {
    this.flush();
    clearTimeout(this.#timer);
  }

  #batchOf(run: Run): Required<RunBatch> {
    const batch = this.#waiting.get(run.id) ?? { run, events: [], writes: [] };
    batch.run = run;
    this.#waiting.set(run.id, batch);
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
    return batch;
  }
}
