import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { Rule, RuleDraft } from '../../shared/rule.ts';

export class RuleStore {
  readonly #sql: SQLTagStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
  }

  /** Newest first. */
  all(): Rule[] {
    return this.#sql.all`SELECT * FROM rules ORDER BY id DESC`.map(toRule);
  }

  add(draft: RuleDraft): Rule {
    const data = JSON.stringify(draft);
    return toRule(this.#sql.get`INSERT INTO rules (created_at, data) VALUES (${Date.now()}, ${data}) RETURNING *`);
  }

  replace(id: number, draft: RuleDraft): Rule {
    return toRule(this.#sql.get`UPDATE rules SET data = ${JSON.stringify(draft)} WHERE id = ${id} RETURNING *`);
  }

  remove(id: number): void {
    this.#sql.run`DELETE FROM rules WHERE id = ${id}`;
  }

  countHit(id: number): void {
    this.#sql.run`UPDATE rules SET hits = hits + 1, last_hit_at = ${Date.now()} WHERE id = ${id}`;
  }
}

function toRule(row: Record<string, unknown> | undefined): Rule {
  if (!row) throw new Error('That rule has been revoked. Add it as a new one.');
  return {
    ...(JSON.parse(String(row.data)) as RuleDraft),
    id: Number(row.id),
    createdAt: Number(row.created_at),
    hits: Number(row.hits),
    lastHitAt: row.last_hit_at as number | null,
  };
}
