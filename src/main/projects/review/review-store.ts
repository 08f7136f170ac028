import type { DatabaseSync, SQLTagStore } from 'node:sqlite';

/** What reviews need from the record of runs. */
export class ReviewStore {
  readonly #sql: SQLTagStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
  }

  /** The messages that a run was given, masked, oldest first. */
  prompts(id: number): string[] {
    const rows = this.#sql.all`
      SELECT data ->> 'text' AS text FROM events WHERE run_id = ${id} AND data ->> 'type' = 'prompt' ORDER BY seq`;
    return rows.map(({ text }) => String(text));
  }

  /** Oldest first. */
  reviewersOf(id: number): number[] {
    const rows = this.#sql.all`SELECT id FROM runs WHERE id > ${id} AND data ->> 'reviewOf' = ${id} ORDER BY id`;
    return rows.map((row) => Number(row.id));
  }
}
