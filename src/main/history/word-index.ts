import type { Db } from './db.ts';
import { fold } from './fold.ts';

/** A commit usually comes well before this, but not while runs are copied in one go. */
const MAX_WAITING_CHARS = 32_000_000;

/** Changes to the full-text index. They are held back, since FTS5 is fast only with many rows at once, in order. */
export class WordIndex {
  /** The length of the texts that wait. */
  waitingChars = 0;
  readonly #db: Db;
  readonly #added = new Map<number, string>();
  readonly #removed = new Set<number>();

  constructor(db: Db) {
    this.#db = db;
  }

  add(id: number, text: string): void {
    if (text === '') return;
    this.#added.set(id, text);
    this.waitingChars += text.length;
    if (this.waitingChars > MAX_WAITING_CHARS) this.flush();
  }

  remove(id: number): void {
    this.#added.delete(id);
    this.#removed.add(id);
  }

  flush(): void {
    for (const id of this.#removed) this.#db.run('DELETE FROM words WHERE rowid = ?', BigInt(id));
    for (const [id, text] of [...this.#added].sort(([a], [b]) => a - b)) {
      this.#db.run('INSERT INTO words (rowid, text) VALUES (?, ?)', BigInt(id), fold(text));
    }
    this.forget();
  }

  forget(): void {
    this.#added.clear();
    this.#removed.clear();
    this.waitingChars = 0;
  }
}
