import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { ParsedInput } from '../../shared/api/index.ts';
import type { DecisionRecord } from '../../shared/approval.ts';
import { NO_RUN } from '../../shared/watched.ts';

type Asked = Pick<DecisionRecord, 'runId' | 'provider' | 'cwd' | 'target' | 'kind' | 'summary' | 'askedAt'>;
type Decided = Pick<DecisionRecord, 'approvalId' | 'outcome' | 'decider' | 'by' | 'message'>;

export class DecisionLog {
  readonly #sql: SQLTagStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
  }

  /** Returns the approval's id. */
  open({ runId, provider, cwd, target = null, kind, summary, askedAt }: Asked): number {
    const { lastInsertRowid } = this.#sql.run`
      INSERT INTO approvals (run_id, provider, cwd, target, kind, summary, asked_at)
      VALUES (${runId}, ${provider}, ${cwd}, ${target}, ${kind}, ${summary}, ${askedAt})`;
    return Number(lastInsertRowid);
  }

  close({ approvalId, outcome, decider, by, message }: Decided): void {
    this.#sql.run`
      UPDATE approvals
      SET outcome = ${outcome}, decider = ${JSON.stringify(decider)}, decided_by = ${by}, message = ${message},
        decided_at = ${Date.now()}
      WHERE id = ${approvalId}`;
  }

  /** Closes out the cards that an earlier host left open. */
  withdrawOpen(by: string): { approvalId: number; runId: number }[] {
    return this.#sql.all`
      UPDATE approvals SET outcome = 'withdrawn', decider = '{"kind":"belay"}', decided_by = ${by}, decided_at = ${Date.now()}
      WHERE decided_at IS NULL RETURNING id AS approvalId, run_id AS runId` as { approvalId: number; runId: number }[];
  }

  /** A run's decisions are deleted with the run. These have none to go with. */
  forgetWatched(isDoomed: (decision: Pick<DecisionRecord, 'cwd' | 'decidedAt'>) => boolean): void {
    const rows = this.#sql.all`
      SELECT id, cwd, decided_at AS decidedAt FROM approvals WHERE run_id = ${NO_RUN} AND decided_at IS NOT NULL`;
    for (const { id, ...decision } of rows as { id: number; cwd: string; decidedAt: number }[]) {
      if (isDoomed(decision)) this.#sql.run`DELETE FROM approvals WHERE id = ${id}`;
    }
  }

  outcomeOf(id: number): Pick<DecisionRecord, 'outcome' | 'by'> | undefined {
    const row = this.#sql.get`SELECT outcome, decided_by AS "by" FROM approvals WHERE id = ${id}`;
    return row as Pick<DecisionRecord, 'outcome' | 'by'> | undefined;
  }

  list(filter: ParsedInput<'approvals.log'>, withWatched = true): DecisionRecord[] {
    const [runId, outcome, text] = [filter.runId ?? null, filter.outcome ?? null, filter.text ?? ''];
    const rows = this.#sql.all`
      SELECT id AS approvalId, run_id AS runId, provider, cwd, target, kind, summary, outcome, decided_by AS "by",
        decider, message, asked_at AS askedAt, decided_at AS decidedAt
      FROM approvals
      WHERE decided_at IS NOT NULL AND (${runId} IS NULL OR run_id = ${runId})
        AND (${Number(withWatched)} OR run_id != ${NO_RUN})
        AND (${outcome} IS NULL OR outcome = ${outcome})
        AND instr(lower(concat_ws(' ', summary, decided_by, message, provider, cwd, target)), lower(${text})) > 0
      ORDER BY decided_at DESC, id DESC LIMIT ${filter.limit} OFFSET ${filter.offset}`;
    return rows.map((row) => ({ ...row, decider: JSON.parse(String(row.decider)) }) as unknown as DecisionRecord);
  }
}
