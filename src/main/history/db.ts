import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';

/** `history.db`, with each statement prepared once. The rows are our own, so their types are taken on trust. */
export class Db {
  readonly raw: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(raw: DatabaseSync) {
    this.raw = raw;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepare(sql).run(...values).changes);
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#prepare(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  iterate<Row>(sql: string, ...values: SQLInputValue[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...values) as Iterable<Row>;
  }

  /** The first column of each row. */
  column<Value = number>(sql: string, ...values: SQLInputValue[]): Value[] {
    return this.all<object>(sql, ...values).map((row) => Object.values(row)[0]);
  }

  fact(name: string): unknown {
    return this.column<unknown>('SELECT value FROM facts WHERE name = ?', name)[0] ?? null;
  }

  setFact(name: string, value: SQLInputValue): void {
    this.run('REPLACE INTO facts VALUES (?, ?)', name, value);
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.raw.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
