import { UsageDimension, type UsageRow } from '../../shared/history.ts';
import type { Usage } from '../../shared/usage.ts';
import type { Db } from './db.ts';
import { conditionOf, type Filter } from './filter.ts';
import { USAGE_SUMS } from './settle.ts';

const COLUMNS: Record<UsageDimension, string> = {
  day: "date(at / 1000, 'unixepoch', 'localtime')",
  provider: 'root.provider',
  model: 'used.model',
  project: 'root.project',
};

/**
 * A fork holds copies of its parent's model calls. Each call counts once, and not at all if one of Belay's runs has
 * counted it. With `min`, SQLite takes the other columns from the row that has the least.
 */
const ONE_ROW_A_CALL = `
  SELECT conversation, at, model, input, output, cached, reasoning, cost, estimate, unpriced, approximated,
    min(counted) AS counted
  FROM usage GROUP BY key, iif(shared_key, 0, conversation)`;

export function usage(db: Db, { by, since, until, ...filter }: Filter & { by: UsageDimension[] }): UsageRow[] {
  const { sql, values } = conditionOf(filter);
  const columns = UsageDimension.options.map((name) => `${by.includes(name) ? COLUMNS[name] : 'NULL'} AS ${name}`);
  const groups = [...new Set(by)].map((name) => COLUMNS[name]).join();
  const rows = db.all<Omit<UsageRow, 'usage'> & Usage>(
    `SELECT ${columns.join()}, ${USAGE_SUMS}
    FROM (${ONE_ROW_A_CALL}) used
      JOIN conversations c ON c.id = used.conversation JOIN conversations root ON root.id = c.root
    WHERE counted AND at >= ? AND at < ? AND ${sql} ${groups && `GROUP BY ${groups} ORDER BY ${groups}`}`,
    ...[since ?? 0, until ?? Number.MAX_SAFE_INTEGER, ...values],
  );
  return rows.map(({ day, provider, model, project, ...used }) => ({ day, provider, model, project, usage: used }));
}
