import type { Db } from './db.ts';
import { SLOTS } from './schema.ts';
import { settle } from './settle.ts';
import { WordIndex } from './word-index.ts';

export interface Identity {
  provider: string;
  conversationId: string | null;
}

/** The writing side of `history.db`. Changes gather in one transaction, and queries see them once it is committed. */
export class Archive {
  readonly db: Db;
  readonly words: WordIndex;
  /** The conversations changed since the last commit, and whether each must be numbered anew. */
  readonly #touched = new Map<number, boolean>();
  readonly #changed: () => void;

  constructor(db: Db, changed: () => void) {
    this.db = db;
    this.words = new WordIndex(db);
    this.#changed = changed;
  }

  /** A failure takes back all that was not committed. Each source's position goes with it, so it is read again. */
  write<T>(work: () => T): T {
    try {
      if (!this.db.raw.isTransaction) this.db.raw.exec('BEGIN IMMEDIATE');
      return work();
    } catch (error) {
      this.#touched.clear();
      this.words.forget();
      if (this.db.raw.isTransaction) this.db.raw.exec('ROLLBACK');
      throw error;
    }
  }

  commit(): void {
    if (!this.db.raw.isTransaction) return;
    this.write(() => {
      settle(this.db, this.words, this.#touched);
      this.words.flush();
      this.db.raw.exec('COMMIT');
    });
    this.#touched.clear();
    this.#changed();
  }

  touch(id: number, renumber = false): void {
    this.#touched.set(id, renumber || (this.#touched.get(id) ?? false));
  }

  find({ provider, conversationId }: Identity): number | undefined {
    const sql = 'SELECT id FROM conversations WHERE conversation_id = ? AND provider = ?';
    return this.db.column(sql, conversationId, provider)[0];
  }

  create({ provider, conversationId }: Identity): number {
    this.db.run('INSERT INTO conversations (provider, conversation_id) VALUES (?, ?)', provider, conversationId);
    const [id = 0] = this.db.column('SELECT last_insert_rowid()');
    this.db.run('UPDATE conversations SET root = id WHERE id = ?', id);
    return id;
  }

  setTitle(id: number, title: string): void {
    if (!this.db.run('UPDATE conversations SET title = ?2 WHERE id = ?1 AND title IS NOT ?2', id, title)) return;
    this.words.remove(id * SLOTS);
    this.words.add(id * SLOTS, title);
  }

  /** Does nothing if it has a parent, or if that would make it its own ancestor. */
  setParent(id: number, parent: number): void {
    const [root = id] = this.db.column('SELECT root FROM conversations WHERE id = ?', parent);
    if (root === id) return;
    if (!this.db.run('UPDATE conversations SET parent = ? WHERE id = ? AND parent IS NULL', parent, id)) return;
    this.db.run('UPDATE conversations SET root = ? WHERE root = ?', root, id);
  }

  /** Removes conversations with all that is stored of them. Their sources stay known, and are passed over. */
  remove(ids: number[]): void {
    for (const id of ids) {
      this.words.remove(id * SLOTS);
      for (const event of this.db.column('DELETE FROM events WHERE conversation = ? RETURNING id', id)) {
        this.words.remove(event);
      }
      this.db.run('DELETE FROM usage WHERE conversation = ?', id);
      this.db.run('DELETE FROM own_turns WHERE conversation = ?', id);
      this.db.run('UPDATE runs SET conversation = NULL, revision = -1, next_seq = 1 WHERE conversation = ?', id);
      const forget = 'UPDATE sources SET conversation = NULL, cursor = NULL, damaged_lines = 0 WHERE conversation = ?';
      this.db.run(forget, id);
      this.db.run('DELETE FROM conversations WHERE id = ?', id);
      this.#touched.delete(id);
    }
  }

  /** Until this is done, what was removed can still be read from the file's bytes. */
  scrub(): void {
    this.commit();
    this.db.raw.exec(`
      INSERT INTO words (words) VALUES ('optimize');
      PRAGMA incremental_vacuum;
      PRAGMA wal_checkpoint(TRUNCATE)`);
  }
}
