import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { ChangeSet } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { parseRows } from '../../storage/database.ts';

type Subject = Pick<RunSummary, 'id' | 'worktree'>;

/** The key under which a run's changes are stored. Runs that share a worktree share it. */
export function subjectOf({ id, worktree }: Subject): string {
  return worktree?.path ?? String(id);
}

/** Diffs are derived from checkpoints and kept as masked text, so that they outlast those and the worktree. */
export class ChangeStore {
  readonly #sql: SQLTagStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
  }

  save(run: Subject, set: ChangeSet, diffs: string[]): void {
    const [data, text] = [JSON.stringify(set), JSON.stringify(diffs)];
    this.#sql.run`INSERT OR REPLACE INTO change_sets VALUES (${subjectOf(run)}, ${set.turn}, ${data}, ${text})`;
  }

  /** Keeps the files that were last seen. */
  saveProblem(run: Subject, turn: number, problem: string | null): void {
    const empty: ChangeSet = { turn, tree: null, files: [], unlisted: 0, problem };
    this.#sql.run`
      INSERT INTO change_sets VALUES (${subjectOf(run)}, ${turn}, ${JSON.stringify(empty)}, '[]')
      ON CONFLICT DO UPDATE SET data = json_set(data, '$.problem', ${problem})`;
  }

  saveIgnored(run: Subject, turn: number, ignored: string[]): void {
    this.#sql.run`
      UPDATE change_sets SET data = json_set(data, '$.ignored', json(${JSON.stringify(ignored)}))
      WHERE subject = ${subjectOf(run)} AND turn = ${turn}`;
  }

  sets(run: Subject): ChangeSet[] {
    return parseRows(this.#sql.all`SELECT data FROM change_sets WHERE subject = ${subjectOf(run)} ORDER BY turn`);
  }

  /** In the order of the set's files. */
  diffs(run: Subject, turn: number): string[] {
    const row = this.#sql.get`SELECT diffs FROM change_sets WHERE subject = ${subjectOf(run)} AND turn = ${turn}`;
    return JSON.parse(String(row?.diffs ?? '[]'));
  }

  diff(run: Subject, turn: number, path: string): string | undefined {
    return this.#sql.get`
      SELECT diffs ->> file.key AS diff FROM change_sets, json_each(data, '$.files') AS file
      WHERE subject = ${subjectOf(run)} AND turn = ${turn} AND file.value ->> 'path' = ${path}`?.diff as
      | string
      | undefined;
  }
}
