import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { RunEvent } from '../../../shared/event.ts';
import type { UndoSummary } from '../../../shared/undo.ts';
import { parseRows } from '../../storage/database.ts';

export interface UndoRecord extends UndoSummary {
  runId: number;
  vault: string;
  /** Has the files as they were under `before`, and as they became under `after`. `null` once it has expired. */
  tree: string | null;
  /** Whether the person chose to leave some of the turns' files as they are, or reverted only a hunk. */
  partial: boolean;
  /** False for a redo, and for what one has put back. */
  inEffect: boolean;
  /** Whether the agent knows of it, or need not. */
  told: boolean;
}

/** What a person has undone, reverted and redone. A record is deleted with its run. */
export class UndoStore {
  readonly #sql: SQLTagStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
  }

  add({ runId, vault, tree, inEffect, told, ...rest }: Omit<UndoRecord, 'id'>): number {
    const { lastInsertRowid } = this.#sql.run`
      INSERT INTO undos
      VALUES (NULL, ${runId}, ${Date.now()}, ${vault}, ${tree}, ${+inEffect}, ${+told}, ${JSON.stringify(rest)})`;
    return Number(lastInsertRowid);
  }

  delete(id: number): void {
    this.#sql.run`DELETE FROM undos WHERE id = ${id}`;
  }

  /** The agent need not hear of what was put back before it heard. */
  markRedone(id: number): void {
    this.#sql.run`UPDATE undos SET in_effect = 0, told = 1 WHERE id = ${id}`;
  }

  setTold(id: number, told: boolean): void {
    this.#sql.run`UPDATE undos SET told = ${+told} WHERE id = ${id}`;
  }

  /** Oldest first. */
  ofRun(runId: number, since = 0): UndoRecord[] {
    return this.#sql.all`SELECT * FROM undos WHERE run_id = ${runId} AND made_at >= ${since} ORDER BY id`.map(
      ({ id, vault, tree, in_effect, told, data }) => ({
        ...{ id, runId, vault, tree, inEffect: in_effect === 1, told: told === 1 },
        ...JSON.parse(String(data)),
      }),
    );
  }

  /** The diffs and results of the turn under way at that time. A tool may be announced before the turn's checkpoint. */
  toolEvents(runId: number, during: number): RunEvent[] {
    return parseRows(this.#sql.all`
      WITH ends AS (SELECT seq, at FROM events WHERE run_id = ${runId} AND data ->> 'type' = 'turn-end')
      SELECT json_remove(data, '$.output') AS data FROM events
      WHERE run_id = ${runId} AND data ->> 'type' IN ('diff', 'tool-result')
        AND seq > (SELECT coalesce(max(seq), 0) FROM ends WHERE at <= ${during})
        AND seq < (SELECT coalesce(min(seq), ${Number.MAX_SAFE_INTEGER}) FROM ends WHERE at > ${during})`);
  }
}
