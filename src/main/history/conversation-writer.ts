import type { RunEvent } from '../../shared/event.ts';
import type { Drop, Put } from '../providers/records/reader.ts';
import type { Archive } from './archive.ts';
import { searchableText } from './event-text.ts';
import { SLOTS } from './schema.ts';

/** A conversation with only these events, as after a slash command, is not listed. */
const MINOR: ReadonlySet<RunEvent['type']> = new Set(['notice', 'turn-end', 'usage']);

interface Totals {
  slot: number;
  last_seq: number;
  last_turn_at: number | null;
  listed: number;
  model: string | null;
  started_at: number | null;
  updated_at: number | null;
}

/** Adds one batch of masked events to a conversation. `own` says that they come from a run in Belay. */
export class ConversationWriter {
  readonly #archive: Archive;
  readonly #id: number;
  readonly #own: number;
  readonly #totals: Totals;
  #edited = false;
  #renumber = false;

  constructor(archive: Archive, id: number, own: boolean) {
    this.#archive = archive;
    this.#id = id;
    this.#own = Number(own);
    // Because `events` has a partial index, SQLite would plan anew for each value that it is compared with directly.
    this.#totals = archive.db.get<Totals>(
      `SELECT last_seq, listed, model, started_at, updated_at,
        coalesce((SELECT max(id) FROM events WHERE id BETWEEN c.id * ${SLOTS} AND c.id * ${SLOTS} + ${SLOTS - 1}), c.id * ${SLOTS}) AS slot,
        (SELECT turn_at FROM events WHERE conversation = c.id ORDER BY seq DESC LIMIT 1) AS last_turn_at
      FROM conversations c WHERE id = ?`,
      id,
    ) as Totals;
  }

  /** `turnAt` is when the event's turn began. */
  put({ key, at, event, amends, inferred }: Put, turnAt: number): void {
    const { db, words } = this.#archive;
    const totals = this.#totals;
    const data = JSON.stringify(event);
    const [id, seq] = [totals.slot + 1, totals.last_seq + 1];
    const insert = 'INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)';
    // An inferred event is not added to a turn that has later ones stored, since it would land after those.
    const isLate = inferred && turnAt < (totals.last_turn_at ?? turnAt);
    if (amends || isLate || !db.run(insert, id, this.#id, seq, key, event.type, this.#own, turnAt, at, data)) {
      this.#replace(key, event, data);
      return;
    }
    words.add(id, searchableText(event));
    this.#renumber ||= turnAt < (totals.last_turn_at ?? turnAt);
    totals.slot = id;
    totals.last_seq = seq;
    totals.started_at = Math.min(totals.started_at ?? at, at);
    totals.updated_at = Math.max(totals.updated_at ?? at, at);
    if (!MINOR.has(event.type)) totals.listed = 1;
    if (event.type === 'usage' && !event.agentId) totals.model = event.model ?? totals.model;
  }

  /** Kept apart from the events: a rewind does not give tokens back. */
  count({ key, at, event, sharedKey }: Put, turnAt: number): void {
    if (event.type !== 'usage') return;
    const { inputTokens, outputTokens, cachedTokens, reasoningTokens, costUsd, estimatedUsd, unpricedTokens } =
      event.usage;
    this.#archive.db.run(
      'REPLACE INTO usage VALUES (?, ?, ?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[this.#id, key, sharedKey ? 1 : 0, this.#own, turnAt, at, event.model ?? null],
      ...[inputTokens, outputTokens, cachedTokens, reasoningTokens, costUsd],
      ...[estimatedUsd ?? null, unpricedTokens ?? null, event.usage.approximatedTokens ?? null],
    );
  }

  drop({ drop: prefix, onward }: Drop): void {
    const { db, words } = this.#archive;
    const withPrefix = 'FROM events WHERE conversation = ?1 AND key >= ?2 AND key < ?2 || char(1114111)';
    const sql = onward
      ? `DELETE FROM events WHERE conversation = ?1 AND NOT own AND seq >= (SELECT min(+seq) ${withPrefix}) RETURNING id`
      : `DELETE ${withPrefix} RETURNING id`;
    for (const id of db.column(sql, this.#id, prefix)) {
      words.remove(id);
      this.#renumber = this.#edited = true;
    }
  }

  finish(): void {
    const totals = this.#totals;
    this.#archive.db.run(
      `UPDATE conversations SET last_seq = ?, listed = ?, model = ?, started_at = ?, updated_at = ?,
        edition = edition + ? WHERE id = ?`,
      ...[totals.last_seq, totals.listed, totals.model, totals.started_at, totals.updated_at],
      ...[Number(this.#edited), this.#id],
    );
    this.#archive.touch(this.#id, this.#renumber);
  }

  #replace(key: string, event: RunEvent, data: string): void {
    const { db, words } = this.#archive;
    const sql =
      'UPDATE events SET type = ?3, data = ?4 WHERE conversation = ?1 AND key = ?2 AND data != ?4 RETURNING id';
    for (const id of db.column(sql, this.#id, key, event.type, data)) {
      words.remove(id);
      words.add(id, searchableText(event));
      this.#edited = true;
      // It may be the first, which stands in for a title.
      this.#renumber ||= event.type === 'prompt';
    }
  }
}
