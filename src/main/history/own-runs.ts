import type { DatabaseSync } from 'node:sqlite';
import type { RunSummary } from '../../shared/run.ts';
import { RunStore } from '../storage/run-store.ts';
import type { Archive } from './archive.ts';
import { ConversationWriter } from './conversation-writer.ts';
import { Joiner } from './joiner.ts';
import { originalFolder } from './original-folder.ts';

/** After a crash, a turn's end is recorded only at the next start. The CLI was stopped within this time. */
const CRASH_MARGIN_MS = 5000;

interface Version {
  id: number;
  revision: number;
  created_at: number;
}

interface Known {
  created_at: number;
  conversation: number | null;
  next_seq: number;
  turn_at: number;
}

/** Copies Belay's own runs, which are already masked, from `belay.db`. */
export class OwnRuns {
  readonly #archive: Archive;
  readonly #database: DatabaseSync;
  readonly #store: RunStore;

  constructor(archive: Archive, database: DatabaseSync) {
    this.#archive = archive;
    this.#database = database;
    this.#store = new RunStore(database);
  }

  /** Newest first. It yields after each page of events, with all of its state stored. */
  *copy(isExcluded: (cwd: string) => boolean): Generator<void> {
    const { db } = this.#archive;
    const copies = new Map(db.all<Version>('SELECT id, revision, created_at FROM runs').map((row) => [row.id, row]));
    const sql = "SELECT id, revision, data ->> 'createdAt' AS created_at FROM runs ORDER BY revision DESC";
    for (const row of this.#database.prepare(sql).all()) {
      const [id, revision] = [Number(row.id), Number(row.revision)];
      const copy = copies.get(id);
      if (copy && copy.created_at !== row.created_at) this.#forgetRun(id);
      else if (copy?.revision === revision) continue;
      const run = this.#store.get(id);
      if (run && !isExcluded(run.cwd)) yield* this.#copyRun(run, revision);
    }
  }

  /** Ids start again when `belay.db` is moved away. The older run's conversation stays, but gives up the id. */
  #forgetRun(id: number): void {
    const archive = this.#archive;
    archive.write(() => {
      archive.db.run('DELETE FROM runs WHERE id = ?', id);
      archive.db.run('UPDATE conversations SET run_id = NULL WHERE run_id = ?', id);
    });
  }

  *#copyRun(run: RunSummary, revision: number): Generator<void> {
    const archive = this.#archive;
    const known = archive.write(() => this.#place(run));
    const id = known.conversation;
    const joiner = new Joiner(`run:${run.createdAt}.${run.id}`, known.next_seq);
    let [after, turnAt] = [known.next_seq - 1, known.turn_at];

    for (let done = false; !done; ) {
      const page = this.#store.eventsAfter(run.id, after, 2000).filter(({ seq }) => seq <= run.lastSeq);
      after = page.at(-1)?.seq ?? run.lastSeq;
      done = after >= run.lastSeq;
      // The user may have deleted it since the last page.
      if (!archive.db.get('SELECT 1 FROM conversations WHERE id = ?', id)) return;
      archive.write(() => {
        const writer = new ConversationWriter(archive, id, true);
        for (const put of joiner.join(page)) {
          const { at, event } = put;
          if (event.type === 'prompt') {
            turnAt = at;
            archive.db.run('INSERT OR IGNORE INTO own_turns VALUES (?, ?, NULL)', id, at);
            if (this.#hasRecordSince(id, at)) archive.touch(id, true);
          } else if (event.type === 'turn-end') {
            const end = event.status === 'interrupted' ? Math.min(at, this.#lastActive(id) + CRASH_MARGIN_MS) : at;
            const close =
              'UPDATE own_turns SET ended_at = ? WHERE conversation = ? AND started_at <= ? AND ended_at IS NULL';
            archive.db.run(close, end, id, turnAt);
          }
          writer.put(put, turnAt);
          writer.count(put, turnAt);
        }
        writer.finish();
        const save = 'REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)';
        archive.db.run(save, run.id, run.createdAt, id, done ? revision : -1, joiner.restartAt, turnAt);
      });
      yield;
    }
  }

  #lastActive(id: number): number {
    const sql = `SELECT at FROM events WHERE conversation = ? AND own AND type NOT IN ('decision', 'turn-end')
      ORDER BY seq DESC LIMIT 1`;
    return this.#archive.db.column(sql, id)[0] ?? 0;
  }

  /** Whether the CLI's record of a turn was read before the run's. */
  #hasRecordSince(id: number, at: number): boolean {
    const sql = 'SELECT turn_at FROM events WHERE conversation = ? AND NOT own ORDER BY seq DESC LIMIT 1';
    return (this.#archive.db.column(sql, id)[0] ?? 0) > at - 1000;
  }

  /** A run learns its conversation's id only after it has begun, and by then the CLI's file may have an entry. */
  #place(run: RunSummary): Known & { conversation: number } {
    const archive = this.#archive;
    const { db } = archive;
    let known = db.get<Known>('SELECT * FROM runs WHERE id = ?', run.id);
    let id = archive.find(run);
    const [unnamed] = db.column(
      'SELECT id FROM conversations WHERE id = ? AND conversation_id IS NULL',
      known?.conversation ?? 0,
    );
    if (unnamed !== undefined && id !== undefined) {
      archive.remove([unnamed]);
      known = undefined;
    }
    id ??= unnamed ?? archive.create(run);
    db.run(
      'UPDATE conversations SET conversation_id = ?, cwd = coalesce(cwd, ?), original_cwd = ?, target = ? WHERE id = ?',
      run.conversationId,
      run.cwd,
      originalFolder(run.cwd, run) ?? null,
      run.target ?? null,
      id,
    );
    // Several runs may share the conversation, and the title that was given last wins.
    const name = 'UPDATE conversations SET named_at = ?2 WHERE id = ?1 AND coalesce(named_at, 0) < ?2';
    if (run.renamedAt && db.run(name, id, run.renamedAt)) archive.setTitle(id, run.title);
    const [latest] = db.column('SELECT max(turn_at) FROM runs WHERE conversation = ? AND id != ?', id, run.id);
    if ((latest ?? 0) <= (run.endedAt ?? Number.POSITIVE_INFINITY)) {
      db.run('UPDATE conversations SET run_id = ?, run_status = ? WHERE id = ?', run.id, run.status, id);
    }
    return { created_at: run.createdAt, next_seq: 1, turn_at: run.createdAt, ...known, conversation: id };
  }
}
