import type { RunEvent } from '../../shared/event.ts';
import { hasEnded, type RunStatus } from '../../shared/run-status.ts';
import { addUsage, NO_USAGE, type Usage } from '../../shared/usage.ts';
import type { Db } from './db.ts';
import { retitle } from './titles.ts';
import type { WordIndex } from './word-index.ts';

/**
 * Whether a turn of a CLI's record began during one of Belay's own turns, whose record then stands for it. Some CLIs
 * round their times down to the second.
 */
export const inOwnTurn = (conversation: string, turnAt: string): string => `EXISTS (
  SELECT 1 FROM own_turns t WHERE t.conversation = ${conversation}
    AND t.started_at <= ${turnAt} + iif(${turnAt} % 1000 = 0, 999, 0) AND ${turnAt} <= coalesce(t.ended_at, ${turnAt}))`;

export const USAGE_SUMS = `
  total(input) AS inputTokens, total(output) AS outputTokens, total(cached) AS cachedTokens,
  total(reasoning) AS reasoningTokens, sum(cost) AS costUsd, total(estimate) AS estimatedUsd,
  total(unpriced) AS unpricedTokens, total(approximated) AS approximatedTokens`;

/** Brings what is derived from events up to date. `touched` says of each conversation whether its order is upset. */
export function settle(db: Db, words: WordIndex, touched: Map<number, boolean>): void {
  const roots = new Set<number>();
  for (const [id, upset] of touched) {
    const hasOwnTurns = db.get('SELECT 1 FROM own_turns WHERE conversation = ?', id) !== undefined;
    const sql = `DELETE FROM events WHERE conversation = ?1 AND NOT own AND ${inOwnTurn('?1', 'turn_at')} RETURNING id`;
    const repeats = hasOwnTurns && upset ? db.column(sql, id) : [];
    for (const event of repeats) words.remove(event);
    if (upset) renumber(db, id, hasOwnTurns, repeats.length > 0);
    const summarize = `
      UPDATE conversations SET status = ?2,
        turns = (SELECT count(*) FROM events INDEXED BY prompts WHERE conversation = ?1 AND type = 'prompt')
      WHERE id = ?1 RETURNING root`;
    for (const root of db.column(summarize, id, statusOf(db, id))) roots.add(root);
  }
  for (const root of roots) settleFamily(db, root);
  const isUntitled = (id: number): unknown =>
    db.get('SELECT 1 FROM conversations WHERE id = ? AND opening IS NULL', id);
  retitle(
    db,
    [...touched].filter(([id, upset]) => upset || isUntitled(id)).map(([id]) => id),
  );
}

/** A CLI's record is in order as it is. Only Belay's turns have to be placed among its turns. */
function renumber(db: Db, id: number, byTurn: boolean, edited: boolean): void {
  const moved = db.run(
    `UPDATE events SET seq = placed.seq
    FROM (
      SELECT id, row_number() OVER (ORDER BY ${byTurn ? 'turn_at, id' : 'id'}) AS seq FROM events WHERE conversation = ?
    ) AS placed
    WHERE events.id = placed.id AND events.seq != placed.seq`,
    id,
  );
  db.run(
    `UPDATE conversations SET edition = edition + ?2,
      last_seq = (SELECT count(*) FROM events WHERE conversation = ?1) WHERE id = ?1`,
    ...[id, Number(edited || moved > 0)],
  );
}

function statusOf(db: Db, id: number): RunStatus | null {
  const [ofRun = null] = db.column<RunStatus | null>('SELECT run_status FROM conversations WHERE id = ?', id);
  if (ofRun && !hasEnded(ofRun)) return ofRun;
  const last = db.get<{ own: number; ending: string | null }>(
    `SELECT own, iif(type = 'turn-end', data, NULL) AS ending FROM events
    WHERE conversation = ? AND type NOT IN ('usage', 'notice', 'sub-agent') ORDER BY seq DESC LIMIT 1`,
    id,
  );
  if (!last || last.own) return ofRun;
  return last.ending ? (JSON.parse(last.ending) as Extract<RunEvent, { type: 'turn-end' }>).status : null;
}

function settleFamily(db: Db, root: number): void {
  const members = db.all<{ id: number; parent: number | null }>(
    'SELECT id, parent FROM conversations WHERE root = ?',
    root,
  );
  const parents = new Map(members.map(({ id, parent }) => [id, parent]));
  const totals = new Map<number, Usage>();
  const hasOwnTurns = db.get('SELECT 1 FROM own_turns WHERE conversation = ?', root) !== undefined;
  for (const { id } of members) {
    // A run's own count covers its sub-agents too.
    const recount = `UPDATE usage SET counted = NOT counted WHERE conversation = ?1 AND NOT own AND counted = ${inOwnTurn('?2', 'turn_at')}`;
    if (hasOwnTurns) db.run(recount, id, root);
    const used = db.get<Usage>(`SELECT ${USAGE_SUMS} FROM usage WHERE conversation = ? AND counted`, id) ?? NO_USAGE;
    for (let each: number | null | undefined = id; each; each = parents.get(each)) {
      totals.set(each, addUsage(totals.get(each) ?? NO_USAGE, used));
    }
  }
  for (const [id, usage] of totals)
    db.run('UPDATE conversations SET usage = ? WHERE id = ?', JSON.stringify(usage), id);
  if (members.length < 2) return;
  // A parent whose own record is gone, or not yet read, is known only through its sub-agents.
  db.run(
    `UPDATE conversations SET (listed, started_at, updated_at, cwd) = (
      SELECT max(listed), min(started_at), max(updated_at), iif(conversations.last_seq, conversations.cwd, min(cwd))
      FROM conversations member WHERE root = ?1
    ) WHERE id = ?1`,
    root,
  );
}
