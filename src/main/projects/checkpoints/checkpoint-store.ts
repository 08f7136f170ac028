import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { Snapshot } from '../git/snapshot.ts';

/** The state of a run's files before or after a turn. */
export interface Checkpoint extends Omit<Snapshot, 'read' | 'ignored'> {
  runId: number;
  turn: number;
  moment: 'before' | 'after';
  projectId: number;
  takenAt: number;
  /** The top of the checkout or worktree. */
  root: string;
  /** The run's folders under `root`. Outside them `tree` is only `head`'s, since another run may be writing there. */
  paths: string[];
  /** After a turn: what Git ignored before it and no longer does. The checkpoint from before lacks those files. */
  noLongerIgnored?: string[];
  /** Where its files and its vault are. Absent for this computer. */
  target?: string;
  /** The vault for its objects. */
  vault: string;
}

/** The records of checkpoints, and of which trees each vault holds whole. A checkpoint is deleted with its run. */
export class CheckpointStore {
  readonly #sql: SQLTagStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
  }

  save({ runId, turn, moment, projectId, takenAt, vault, tree, ...rest }: Checkpoint): void {
    this.#sql.run`
      INSERT OR REPLACE INTO checkpoints
      VALUES (${runId}, ${turn}, ${moment}, ${projectId}, ${takenAt}, ${vault}, ${tree}, ${JSON.stringify(rest)})`;
  }

  /** Oldest first. */
  ofRun(id: number): Checkpoint[] {
    return this.#sql.all`SELECT * FROM checkpoints WHERE run_id = ${id} ORDER BY turn, moment DESC`.map(toCheckpoint);
  }

  /** Those whose objects have yet to be copied to their vault. */
  unsecured(): Checkpoint[] {
    return this.#sql.all`
      SELECT * FROM checkpoints WHERE vault IS NOT NULL AND (vault, tree) NOT IN vault_trees`.map(toCheckpoint);
  }

  deleteOlderThan(time: number): void {
    this.#sql.run`
      DELETE FROM checkpoints WHERE (run_id, turn) IN (SELECT run_id, turn FROM checkpoints WHERE taken_at < ${time})`;
    this.#sql.run`UPDATE undos SET tree = NULL WHERE made_at < ${time}`;
  }

  /** Deletes the older half of a vault's turns. `false` if only the newest was left. */
  deleteOlderHalf(vault: string): boolean {
    const { changes } = this.#sql.run`
      WITH turns AS (SELECT run_id, turn, max(taken_at) AS at FROM checkpoints WHERE vault = ${vault} GROUP BY 1, 2)
      DELETE FROM checkpoints WHERE (run_id, turn) IN (
        SELECT run_id, turn FROM turns ORDER BY at LIMIT (SELECT count(*) / 2 FROM turns))`;
    this.#sql.run`
      UPDATE undos SET tree = NULL
      WHERE vault = ${vault} AND made_at < (SELECT min(taken_at) FROM checkpoints WHERE vault = ${vault})`;
    return changes > 0;
  }

  holds(vault: string, tree: string): boolean {
    return this.#sql.get`SELECT 1 FROM vault_trees WHERE vault = ${vault} AND tree = ${tree}` !== undefined;
  }

  /** Newest first, and those of undos last, as they hold only a few files. */
  heldTrees(vault: string, limit = -1): string[] {
    const rows = this.#sql.all`
      SELECT tree FROM vault_trees WHERE vault = ${vault}
      ORDER BY tree IN (SELECT tree FROM undos WHERE tree IS NOT NULL), rowid DESC LIMIT ${limit}`;
    return rows.map(({ tree }) => String(tree));
  }

  noteHeld(vault: string, tree: string): void {
    this.#sql.run`INSERT OR IGNORE INTO vault_trees VALUES (${vault}, ${tree})`;
  }

  /** Lets go of the trees that no checkpoint or undo needs, and says whether there were any. */
  releaseUnused(vault: string): boolean {
    const { changes } = this.#sql.run`
      DELETE FROM vault_trees WHERE vault = ${vault} AND tree NOT IN (
        SELECT tree FROM checkpoints WHERE vault = ${vault} UNION SELECT tree FROM undos WHERE tree IS NOT NULL)`;
    return changes > 0;
  }

  /** Says whether there were any. */
  releaseAll(vault: string): boolean {
    return this.#sql.run`DELETE FROM vault_trees WHERE vault = ${vault}`.changes > 0;
  }
}

function toCheckpoint({ run_id, project_id, taken_at, data, ...columns }: Record<string, unknown>): Checkpoint {
  return { runId: run_id, projectId: project_id, takenAt: taken_at, ...columns, ...JSON.parse(String(data)) };
}
