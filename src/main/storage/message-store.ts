import type { SQLTagStore } from 'node:sqlite';
import type { Message, MessagePart } from '../../shared/message.ts';

/** The parts of messages that have not been delivered. They go with their run. */
export class MessageStore {
  readonly #sql: SQLTagStore;

  constructor(sql: SQLTagStore) {
    this.#sql = sql;
  }

  put(runId: number, { id, parts }: Message): void {
    this.#sql.run`INSERT OR REPLACE INTO messages VALUES (${id}, ${runId}, ${JSON.stringify(parts)})`;
  }

  partsOf(id: string): MessagePart[] {
    const row = this.#sql.get`SELECT parts FROM messages WHERE id = ${id}`;
    if (!row) throw new Error(`Message ${id} is not stored.`);
    return JSON.parse(String(row.parts)) as MessagePart[];
  }

  delete(id: string): void {
    this.#sql.run`DELETE FROM messages WHERE id = ${id}`;
  }
}
