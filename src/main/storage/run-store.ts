import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { ParsedInput } from '../../shared/api/index.ts';
import type { Worktree } from '../../shared/changes.ts';
import type { RunEvent, StoredEvent } from '../../shared/event.ts';
import type { Run, RunSummary } from '../../shared/run.ts';
import { ENDED_STATUSES, LIVE_STATUSES, type RunStatus } from '../../shared/run-status.ts';
import { totalTokens } from '../../shared/usage.ts';
import { parseRows, transaction } from './database.ts';
import { MessageStore } from './message-store.ts';
import { ReportStore } from './report-store.ts';
import { WorktreeStore } from './worktree-store.ts';

const MAX_PAGE_CHARS = 512 * 1024;
const LIVE = JSON.stringify(LIVE_STATUSES);
const RECENT_RUNS = 100;
/** A script can leave any number unread, and the window must still open at once. */
const UNREAD_RUNS = 200;

export interface RunFilter {
  owner?: string;
  status?: RunStatus | 'exited';
  parentId?: number;
  offset: number;
  limit: number;
}

/** A run as it is stored, with only the path of its worktree. */
type StoredRun = Omit<RunSummary, 'worktree'> & { worktree?: string };

/** What is to be stored of one run. `writes` are to its other tables. */
export interface RunBatch {
  run: Run;
  events: StoredEvent[];
  writes?: (() => void)[];
}

export class RunStore {
  readonly messages: MessageStore;
  readonly reports: ReportStore;
  readonly worktrees: WorktreeStore;
  readonly #database: DatabaseSync;
  readonly #sql: SQLTagStore;
  /** The runs deleted since the host started, each with the revision at which it went. */
  readonly #deleted = new Map<number, number>();
  #revision: number;

  constructor(database: DatabaseSync) {
    this.#database = database;
    this.worktrees = new WorktreeStore(database);
    // An older state of a run would otherwise stay in the file after the run is deleted.
    database.exec('PRAGMA secure_delete = ON');
    this.#sql = database.createTagStore();
    this.messages = new MessageStore(this.#sql);
    this.reports = new ReportStore(this.#sql);
    this.#revision = Number(this.#sql.get`SELECT max(revision) AS last FROM runs`?.last);
  }

  create(draft: Omit<Run, 'id'>): Run {
    return transaction(this.#database, () => {
      if (draft.worktree && !this.worktrees.get(draft.worktree.path)) this.worktrees.save(draft.worktree);
      const { lastInsertRowid } = this.#sql.run`
        INSERT INTO runs (revision, status, name, owner, parent_id, worktree, data)
        VALUES (0, ${draft.status}, ${draft.name}, ${draft.owner}, ${draft.parentId}, ${draft.worktree?.path ?? null}, '{}')`;
      const run = { id: Number(lastInsertRowid), ...draft };
      this.#update(run);
      return run;
    });
  }

  /** For a run that was made without a worktree. */
  placeIn(id: number, worktree: Worktree): void {
    transaction(this.#database, () => {
      this.worktrees.save(worktree);
      this.#sql.run`UPDATE runs SET worktree = ${worktree.path} WHERE id = ${id}`;
    });
  }

  /** Events and the state that they led to are stored together or not at all. */
  save(batches: Iterable<RunBatch>): void {
    transaction(this.#database, () => {
      for (const { run, events, writes = [] } of batches) {
        for (const write of writes) write();
        for (const { seq, at, event } of events) {
          const tokens = event.type === 'usage' ? totalTokens(event.usage) : null;
          this.#sql.run`INSERT INTO events VALUES (${run.id}, ${seq}, ${at}, ${tokens}, ${JSON.stringify(event)})`;
        }
        this.#update(run);
      }
    });
  }

  /** With their events, approvals, checkpoints and diffs, leaving no trace in the file. The runs that they delegated stand alone. */
  delete(ids: number[]): void {
    transaction(this.#database, () => {
      for (const id of ids) {
        this.#sql.run`DELETE FROM events WHERE run_id = ${id}`;
        this.#sql.run`DELETE FROM approvals WHERE run_id = ${id}`;
        const subject = this.get(id)?.worktree?.path ?? String(id);
        this.#sql.run`DELETE FROM runs WHERE id = ${id}`;
        if (this.inWorktree(subject).length === 0) {
          this.#sql.run`DELETE FROM change_sets WHERE subject = ${subject}`;
          this.worktrees.delete(subject);
        }
        for (const row of this.#sql.all`SELECT id FROM runs WHERE parent_id = ${id}`) {
          this.#update({ ...(this.get(Number(row.id)) as Run), parentId: null });
        }
        this.#sql.run`UPDATE runs SET parent_id = NULL WHERE parent_id = ${id}`;
      }
    });
    for (const id of ids) this.#deleted.set(id, ++this.#revision);
    this.#database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  get(id: number): Run | undefined {
    const row = this.#sql.get`SELECT data, answer FROM runs WHERE id = ${id}`;
    const [run] = this.#parse(row ? [row] : []);
    return run && { ...run, answer: row?.answer as string | null };
  }

  /** The newest with that name, live ones first. */
  idOfName(name: string, owner: string | null): number | undefined {
    return this.#sql.get`
      SELECT id FROM runs WHERE name = ${name} AND (${owner} IS NULL OR owner = ${owner})
      ORDER BY status IN (SELECT value FROM json_each(${LIVE})) DESC, id DESC LIMIT 1`?.id as number | undefined;
  }

  list({ owner, status, parentId, offset, limit }: RunFilter): { runs: RunSummary[]; total: number } {
    const conditions = Object.entries({
      'owner = ?': owner,
      'parent_id = ?': parentId,
      'status IN (SELECT value FROM json_each(?))':
        status && JSON.stringify(status === 'exited' ? ENDED_STATUSES : [status]),
    }).filter((entry): entry is [string, string | number] => entry[1] !== undefined);
    const matching = `FROM runs WHERE ${conditions.map(([sql]) => sql).join(' AND ') || 'true'}`;
    const values = conditions.map(([, value]) => value);
    const page = this.#database.prepare(`SELECT data ${matching} ORDER BY id DESC LIMIT ? OFFSET ?`);
    const count = this.#database.prepare(`SELECT count(*) AS total ${matching}`);
    return { runs: this.#parse(page.all(...values, limit, offset)), total: Number(count.get(...values)?.total) };
  }

  find({ words, archived, before, limit }: ParsedInput<'runs.find'>): RunSummary[] {
    const wanted = words.map((word) => word.toLowerCase());
    const rows = this.#sql.iterate`
      SELECT id, concat_ws(' ', '#' || id, data ->> 'title', data ->> 'provider', data ->> 'cwd', data ->> 'target',
        (SELECT folder FROM worktrees JOIN projects ON projects.id = project_id WHERE path = worktree)) AS text
      FROM runs WHERE id < ${before ?? Number.MAX_SAFE_INTEGER}
        AND (${archived === undefined ? 1 : 0} OR (data ->> 'archived' IS NOT NULL) = ${archived ? 1 : 0})
      ORDER BY id DESC`;
    // SQLite folds the case of ASCII letters only.
    const found = rows.filter(({ text }) => wanted.every((word) => String(text).toLowerCase().includes(word)));
    const ids = JSON.stringify([...found.take(limit)].map(({ id }) => id));
    return this.#parse(
      this.#sql.all`SELECT data FROM runs WHERE id IN (SELECT value FROM json_each(${ids})) ORDER BY id DESC`,
    );
  }

  /** These runs and all that they delegated. */
  withDelegates(ids: number[]): number[] {
    const rows = this.#sql.all`
      WITH RECURSIVE tree (id) AS (
        SELECT value FROM json_each(${JSON.stringify(ids)}) UNION SELECT runs.id FROM runs JOIN tree ON parent_id = tree.id)
      SELECT id FROM tree`;
    return rows.map(({ id }) => Number(id));
  }

  live(): RunSummary[] {
    return this.#parse(this.#sql.all`SELECT data FROM runs WHERE status IN (SELECT value FROM json_each(${LIVE}))`);
  }

  inConversation(provider: string, conversationId: string): RunSummary[] {
    const rows = this.#sql.all`SELECT data FROM runs WHERE conversation_id = ${conversationId} ORDER BY id`;
    return this.#parse(rows).filter((run) => run.provider === provider);
  }

  /** Oldest first. */
  inWorktree(path: string): RunSummary[] {
    return this.#parse(this.#sql.all`SELECT data FROM runs WHERE worktree = ${path} ORDER BY id`);
  }

  /** Whether an open worktree would go with the run. A reviewer only reads in that of the run that has the work. */
  holdsOpenWorktree(id: number): boolean {
    const { worktree, reviewOf } = this.get(id) ?? {};
    return worktree?.state === 'open' && (reviewOf === undefined || this.inWorktree(worktree.path)[0]?.id === id);
  }

  /** The first run of each open worktree. */
  worktreeOwners(): RunSummary[] {
    return this.#parse(this.#sql.all`
      SELECT data FROM runs WHERE id IN (
        SELECT min(id) FROM runs JOIN worktrees ON path = worktree WHERE worktrees.data ->> 'state' = 'open' GROUP BY path)`);
  }

  updates(since: number): { runs: RunSummary[]; deleted: number[]; cursor: number } {
    const rows =
      since > 0
        ? this.#sql.all`SELECT data FROM runs WHERE revision > ${since}`
        : this.#sql.all`
            SELECT data FROM runs WHERE id IN (
              SELECT id FROM runs WHERE status IN (SELECT value FROM json_each(${LIVE}))
              UNION ALL SELECT id FROM runs WHERE worktree IN (SELECT path FROM worktrees WHERE data ->> 'state' = 'open')
              UNION ALL SELECT id FROM runs INDEXED BY unseen_changes
                WHERE worktree IS NULL AND data ->> '$.changes.files' > 0 AND NOT data ->> '$.changes.seen'
              UNION ALL SELECT id FROM runs INDEXED BY pinned_runs WHERE data ->> 'pinned'
              UNION ALL SELECT * FROM (
                SELECT id FROM runs INDEXED BY unread_runs WHERE data ->> 'unread' ORDER BY id DESC LIMIT ${UNREAD_RUNS})
              UNION ALL SELECT * FROM (
                SELECT id FROM runs WHERE data ->> 'archived' IS NULL ORDER BY id DESC LIMIT ${RECENT_RUNS})
              UNION ALL SELECT * FROM (SELECT id FROM runs ORDER BY revision DESC LIMIT ${RECENT_RUNS}))`;
    const deleted = [...this.#deleted].flatMap(([id, revision]) => (revision > since ? id : []));
    return { runs: this.#parse(rows), deleted, cursor: this.#revision };
  }

  eventsAfter(id: number, after: number, limit: number): StoredEvent[] {
    return pageOf(
      this.#sql.iterate`SELECT * FROM events WHERE run_id = ${id} AND seq > ${after} ORDER BY seq LIMIT ${limit}`,
    );
  }

  eventsBefore(id: number, before: number, limit: number): StoredEvent[] {
    return pageOf(
      this.#sql.iterate`SELECT * FROM events WHERE run_id = ${id} AND seq < ${before} ORDER BY seq DESC LIMIT ${limit}`,
    ).reverse();
  }

  /** The events at which turns begin, end or are rewound. */
  turnEdges(id: number): StoredEvent[] {
    const rows = this.#sql.all`
      SELECT * FROM events WHERE run_id = ${id} AND data ->> 'type' IN ('prompt', 'turn-end', 'rewound') ORDER BY seq`;
    return rows.flatMap((row) => pageOf([row]));
  }

  /** Of a run and all that it delegated. */
  treeTokens(id: number): number {
    const row = this.#sql.get`
      WITH RECURSIVE tree (id) AS (SELECT ${id} UNION ALL SELECT runs.id FROM runs JOIN tree ON parent_id = tree.id)
      SELECT sum((data ->> '$.usage.inputTokens') + (data ->> '$.usage.outputTokens')) AS sum FROM runs WHERE id IN tree`;
    return Number(row?.sum);
  }

  tokensSince(time: number): number {
    return Number(this.#sql.get`SELECT sum(tokens) AS sum FROM events WHERE tokens IS NOT NULL AND at >= ${time}`?.sum);
  }

  #parse(rows: Record<string, unknown>[]): RunSummary[] {
    return parseRows<StoredRun>(rows).map(({ worktree, ...run }) =>
      worktree === undefined ? run : { ...run, worktree: this.worktrees.get(worktree) },
    );
  }

  #update({ answer, ...shown }: Run): void {
    const run: StoredRun = { ...shown, worktree: shown.worktree?.path };
    this.#sql.run`
      UPDATE runs SET revision = ${++this.#revision}, status = ${run.status}, conversation_id = ${run.conversationId},
        data = ${JSON.stringify(run)}, answer = ${answer}
      WHERE id = ${run.id}`;
  }
}

export function pageOf(rows: Iterable<Record<string, unknown>>): StoredEvent[] {
  const page: StoredEvent[] = [];
  let size = 0;
  for (const row of rows) {
    const data = String(row.data);
    page.push({ seq: Number(row.seq), at: Number(row.at), event: JSON.parse(data) as RunEvent });
    size += data.length;
    if (size > MAX_PAGE_CHARS) break;
  }
  return page;
}
