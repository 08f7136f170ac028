import type { DatabaseSync } from 'node:sqlite';
import { openDatabase } from '../storage/database.ts';

/**
 * An event's id is its conversation's id times this, plus a slot. So a match in `words` names its conversation with no
 * lookup, and one conversation can be searched alone. Slot 0 stands for the title.
 */
export const SLOTS = 2 ** 24;

/** The migrations of `history.db`. Only `words` and `sources` can be made again; the rest is the user's data. */
const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    provider TEXT NOT NULL,
    conversation_id TEXT,
    parent INTEGER,
    root INTEGER,
    listed INTEGER NOT NULL DEFAULT 0,
    title TEXT,
    first_prompt TEXT,
    cwd TEXT,
    original_cwd TEXT,
    project TEXT AS (coalesce(original_cwd, cwd)),
    target TEXT,
    model TEXT,
    status TEXT,
    run_id INTEGER,
    run_status TEXT,
    started_at INTEGER,
    updated_at INTEGER,
    turns INTEGER NOT NULL DEFAULT 0,
    last_seq INTEGER NOT NULL DEFAULT 0,
    edition INTEGER NOT NULL DEFAULT 0,
    usage TEXT,
    source_gone INTEGER NOT NULL DEFAULT 0,
    UNIQUE (conversation_id, provider)
  );
  CREATE INDEX conversations_by_root ON conversations (root);
  CREATE INDEX conversations_by_activity ON conversations (updated_at) WHERE parent IS NULL AND listed;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    key TEXT NOT NULL,
    type TEXT NOT NULL,
    own INTEGER NOT NULL,
    turn_at INTEGER NOT NULL,
    at INTEGER NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (conversation, key)
  );
  CREATE INDEX events_in_order ON events (conversation, seq);
  CREATE INDEX prompts ON events (conversation) WHERE type = 'prompt';

  CREATE TABLE usage (
    conversation INTEGER NOT NULL,
    key TEXT NOT NULL,
    shared_key INTEGER NOT NULL,
    own INTEGER NOT NULL,
    counted INTEGER NOT NULL DEFAULT 1,
    turn_at INTEGER NOT NULL,
    at INTEGER NOT NULL,
    model TEXT,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    reasoning INTEGER NOT NULL,
    cost REAL,
    PRIMARY KEY (conversation, key)
  ) WITHOUT ROWID;

  CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    created_at INTEGER NOT NULL,
    conversation INTEGER,
    revision INTEGER NOT NULL,
    next_seq INTEGER NOT NULL,
    turn_at INTEGER NOT NULL
  );
  CREATE INDEX runs_by_conversation ON runs (conversation);

  CREATE TABLE own_turns (
    conversation INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    PRIMARY KEY (conversation, started_at)
  ) WITHOUT ROWID;

  CREATE TABLE sources (
    path TEXT PRIMARY KEY,
    provider TEXT NOT NULL,
    conversation INTEGER,
    stamp TEXT,
    turn_at INTEGER,
    damaged_lines INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    cursor TEXT
  );
  CREATE INDEX sources_by_conversation ON sources (conversation);

  CREATE TABLE deleted (provider TEXT, conversation_id TEXT, PRIMARY KEY (provider, conversation_id)) WITHOUT ROWID;
  -- Those that the present policy excludes, so that their sub-agents are left out too, wherever those began.
  CREATE TABLE excluded (provider TEXT, conversation_id TEXT, PRIMARY KEY (provider, conversation_id)) WITHOUT ROWID;
  CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

  CREATE VIRTUAL TABLE words USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'ascii');
  INSERT INTO words (words, rank) VALUES ('hashsize', 16777216), ('automerge', 16), ('crisismerge', 64);
  `,
  // The next sync makes the titles and the index anew from Belay's copy, and reads the CLIs' files again.
  `
  ALTER TABLE conversations ADD COLUMN opening TEXT;
  CREATE INDEX conversations_by_opening ON conversations (opening);
  UPDATE sources SET stamp = NULL, cursor = NULL;
  REPLACE INTO facts VALUES ('indexedUpTo', 0);
  `,
  // `priceOlderUsage` fills these in.
  `
  ALTER TABLE usage ADD COLUMN estimate REAL;
  ALTER TABLE usage ADD COLUMN unpriced INTEGER;
  CREATE INDEX usage_to_price ON usage (conversation) WHERE unpriced IS NULL;
  `,
  // `named_at` is when a person gave the title, which the CLI's own then does not replace.
  `
  ALTER TABLE usage ADD COLUMN approximated INTEGER;
  ALTER TABLE conversations ADD COLUMN named_at INTEGER;
  `,
];

export function openHistory(path: string): DatabaseSync {
  const database = openDatabase(path, MIGRATIONS);
  // With incremental vacuum this leaves no trace of what is deleted, and gives its space back.
  database.exec('PRAGMA secure_delete = FAST');
  if (database.prepare('PRAGMA auto_vacuum').get()?.auto_vacuum === 0) {
    // The page size cannot change in WAL mode.
    database.exec(`
      PRAGMA journal_mode = DELETE; PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; VACUUM;
      PRAGMA journal_mode = WAL`);
  }
  database.exec('PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 4194304');
  return database;
}
