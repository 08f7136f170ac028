import type { SQLTagStore } from 'node:sqlite';
import { type Attachment, attachmentsOf, type Message, type MessagePart } from '../../shared/message.ts';

/** The parts of messages that have not been delivered, and the content of all attachments. They go with their run. */
export class MessageStore {
  readonly #sql: SQLTagStore;

  constructor(sql: SQLTagStore) {
    this.#sql = sql;
  }

  put(runId: number, { id, parts }: Message): void {
    for (const attachment of attachmentsOf({ parts })) this.putAttachment(runId, attachment);
    const light = parts.map((part) => (part.type === 'attachment' ? { ...part, content: '' } : part));
    this.#sql.run`INSERT OR REPLACE INTO messages VALUES (${id}, ${runId}, ${JSON.stringify(light)})`;
  }

  partsOf(id: string): MessagePart[] {
    const row = this.#sql.get`SELECT run_id, parts FROM messages WHERE id = ${id}`;
    if (!row) throw new Error(`Message ${id} is not stored.`);
    return (JSON.parse(String(row.parts)) as MessagePart[]).map((part) =>
      part.type === 'attachment' ? { ...part, content: this.contentOf(Number(row.run_id), part.id) } : part,
    );
  }

  /** Its attachments stay, since the run's record names them. */
  delete(id: string): void {
    this.#sql.run`DELETE FROM messages WHERE id = ${id}`;
  }

  putAttachment(runId: number, { id, content }: Attachment): void {
    this.#sql.run`INSERT OR IGNORE INTO attachments VALUES (${id}, ${runId}, ${content})`;
  }

  contentOf(runId: number, attachmentId: string): string {
    const row = this.#sql.get`SELECT content FROM attachments WHERE id = ${attachmentId} AND run_id = ${runId}`;
    if (!row) throw new Error(`Run ${runId} has no attachment ${attachmentId}.`);
    return String(row.content);
  }
}
