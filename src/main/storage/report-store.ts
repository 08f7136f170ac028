import type { SQLTagStore } from 'node:sqlite';
import type { EarlierTurn, Run } from '../../shared/run.ts';

export type PastTurn = EarlierTurn & Pick<Run, 'denied' | 'warnings'>;

/** How a run's past turns ended, and how far each caller has been told. Both count in the run's event numbers. */
export class ReportStore {
  readonly #sql: SQLTagStore;

  constructor(sql: SQLTagStore) {
    this.#sql = sql;
  }

  add(runId: number, lastSeq: number, turn: PastTurn): void {
    this.#sql.run`INSERT OR REPLACE INTO past_turns VALUES (${runId}, ${lastSeq}, ${JSON.stringify(turn)})`;
  }

  /** Oldest first. An IDE that restarts is a new caller, so one that is unknown goes on from where others got to. */
  untold(runId: number, callerId: string): PastTurn[] {
    const rows = this.#sql.all`
      SELECT data FROM past_turns WHERE run_id = ${runId} AND seq > coalesce(
        (SELECT seq FROM told WHERE run_id = ${runId} AND caller = ${callerId}),
        (SELECT max(seq) FROM told WHERE run_id = ${runId}),
        0
      ) ORDER BY seq`;
    return rows.map(({ data }) => JSON.parse(String(data)) as PastTurn);
  }

  /** Fixes where a caller starts from, unless it is known already. */
  meet(runId: number, callerId: string): void {
    this.#sql.run`
      INSERT OR IGNORE INTO told SELECT ${runId}, ${callerId}, coalesce(max(seq), 0) FROM told WHERE run_id = ${runId}`;
  }

  markTold(runId: number, callerId: string, seq: number): void {
    this.#sql.run`INSERT OR REPLACE INTO told VALUES (${runId}, ${callerId}, ${seq})`;
  }
}
