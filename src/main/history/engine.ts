import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import type { ConversationRef } from '../../shared/api/history.ts';
import type { DamagedFile, ExportFormat, IndexStatus } from '../../shared/history.ts';
import type { HistoryReader, UserHome } from '../providers/records/reader.ts';
import { Fingerprints } from '../storage/masking/fingerprints.ts';
import { Redactor } from '../storage/masking/redact.ts';
import { Archive } from './archive.ts';
import { detail, eventsAfter, facets, list, requireConversation } from './catalog.ts';
import { Db } from './db.ts';
import { exportPart } from './export.ts';
import type { Filter } from './filter.ts';
import { Indexer } from './indexer.ts';
import { OwnRuns } from './own-runs.ts';
import { isExcluded, type Policy } from './policy.ts';
import { countDoomed, deleteForGood, type ForgetRuns } from './purge.ts';
import { openHistory } from './schema.ts';
import { search } from './search.ts';
import { usage } from './usage.ts';

const REPORTED_FILES = 50;

export interface EngineOptions {
  historyPath: string;
  runsPath: string;
  user: UserHome;
}

/** What the engine needs of the host. */
export interface EngineHost {
  changed(): void;
  forgetRuns: ForgetRuns;
}

export type Engine = ReturnType<typeof openEngine>;
export type Counts = Pick<IndexStatus, 'progress' | 'conversations' | 'damagedLines' | 'damagedFiles' | 'damaged'>;

type Ref = ConversationRef & Filter;

/** All of History that runs in the worker. Queries are answered between the steps of a sync. */
export function openEngine({ historyPath, runsPath, user }: EngineOptions, readers: HistoryReader[], host: EngineHost) {
  const writable = new Db(openHistory(historyPath));
  // Queries have a connection of their own, which sees only what is committed.
  const db = new Db(new DatabaseSync(historyPath, { readOnly: true, timeout: 5000 }));
  const runs = new DatabaseSync(runsPath, { readOnly: true, timeout: 5000 });
  const archive = new Archive(writable, host.changed);
  const ownRuns = new OwnRuns(archive, runs);
  const redactor = new Redactor(user.env, new Fingerprints(join(dirname(historyPath), 'history.fingerprints')));
  const indexer = new Indexer({ redactor, archive, ownRuns, readers, user, forgetRuns: host.forgetRuns });

  const query =
    <Args extends unknown[], Result>(read: (db: Db, ...args: Args) => Result) =>
    (...args: Args): Result =>
      read(db, ...args);
  function copyRuns(policy: Policy): void {
    Array.from(ownRuns.copy((cwd) => isExcluded(policy, cwd)));
    archive.commit();
  }

  return {
    list: query(list),
    search: query(search),
    facets: query(facets),
    usage: query(usage),
    countDoomed: query(countDoomed),
    detail(ref: Ref, policy: Policy | null) {
      // Runs are copied first: this one may have only just started, and the archive may have an older run under its id.
      if (policy && ref.runId !== undefined) copyRuns(policy);
      return detail(db, ref);
    },
    events: query((db, ref: Ref, after: number, limit: number) =>
      eventsAfter(db, requireConversation(db, ref).id, after, limit),
    ),
    export: query((db, ref: Ref, format: ExportFormat, cursor?: string) =>
      exportPart(db, requireConversation(db, ref), format, cursor),
    ),
    counts: query((db): Counts => ({ progress: indexer.progress, ...count(db) })),
    sync: (policy: Policy, secrets?: Record<string, string>[]) => indexer.sync(policy, secrets),
    startRebuild: () => indexer.startRebuild(),
    delete(id: number, policy: Policy) {
      copyRuns(policy);
      return deleteForGood(archive, requireConversation(db, { id }).id, host.forgetRuns);
    },
    close() {
      archive.commit();
      db.raw.close();
      writable.raw.close();
      runs.close();
    },
  };
}

function count(db: Db): Omit<Counts, 'progress'> {
  const sql = `SELECT provider, path, damaged_lines AS lines, problem FROM sources
    WHERE damaged_lines > 0 OR problem NOT NULL ORDER BY path`;
  const unreadable = JSON.parse(String(db.fact('unreadable') ?? '[]')) as DamagedFile[];
  const damaged = [...unreadable, ...db.all<DamagedFile>(sql).map((row) => ({ ...row }))];
  return {
    conversations: db.column('SELECT count(*) FROM conversations WHERE parent IS NULL AND listed')[0] ?? 0,
    damagedLines: damaged.reduce((sum, { lines }) => sum + lines, 0),
    damagedFiles: damaged.length,
    damaged: damaged.slice(0, REPORTED_FILES),
  };
}
