import type { Db } from './db.ts';
import { fold } from './fold.ts';
import { withIdentifierParts } from './identifiers.ts';

/** A commit usually comes well before this, but not while runs are copied in one go. */
const MAX_WAITING_BYTES = 32_000_000;
/** No UTF-16 unit takes more in UTF-8. */
const BYTES_PER_UNIT = 3;

/**
 * Changes to the full-text index. They are held back, since FTS5 is fast only with many rows at once, in order.
 * They wait as bytes and numbers: as strings and objects they would live long enough to cause full garbage collections.
 */
export class WordIndex {
  readonly #db: Db;
  readonly #texts = Buffer.allocUnsafeSlow(MAX_WAITING_BYTES);
  /** Each waiting text's id, and where it ends in `#texts`. Of several with one id, the last stands. */
  #ids: number[] = [];
  #ends: number[] = [];
  readonly #removed = new Set<number>();

  constructor(db: Db) {
    this.#db = db;
  }

  get waitingBytes(): number {
    return this.#ends.at(-1) ?? 0;
  }

  add(id: number, text: string): void {
    if (text === '') return;
    const folded = withIdentifierParts(fold(text));
    if (this.waitingBytes + BYTES_PER_UNIT * folded.length > MAX_WAITING_BYTES) {
      this.flush();
      this.#insert(id, folded);
    } else this.#hold(id, folded);
  }

  remove(id: number): void {
    this.#removed.add(id);
    this.#hold(id, '');
  }

  flush(): void {
    for (const id of this.#removed) this.#db.run('DELETE FROM words WHERE rowid = ?', BigInt(id));
    const [ids, ends] = [this.#ids, this.#ends];
    const order = [...ids.keys()].sort((a, b) => (ids[a] as number) - (ids[b] as number));
    order.forEach((index, place) => {
      const [id, text] = [ids[index] as number, this.#texts.subarray(ends[index - 1] ?? 0, ends[index])];
      if (text.length > 0 && ids[order[place + 1] ?? -1] !== id) this.#insert(id, text);
    });
    this.forget();
  }

  forget(): void {
    this.#ids = [];
    this.#ends = [];
    this.#removed.clear();
  }

  #hold(id: number, text: string): void {
    const start = this.waitingBytes;
    this.#ids.push(id);
    this.#ends.push(start + this.#texts.write(text, start));
  }

  #insert(id: number, text: string | Buffer): void {
    this.#db.run('INSERT INTO words (rowid, text) VALUES (?, ?)', BigInt(id), text);
  }
}
