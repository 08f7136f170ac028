/** Released, so it never changes. AUTOINCREMENT keeps an id from ever being reused. */
export const FIRST_FORMAT = `
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    revision INTEGER NOT NULL,
    status TEXT NOT NULL,
    name TEXT NOT NULL,
    owner TEXT,
    parent_id INTEGER,
    conversation_id TEXT,
    worktree TEXT,
    data TEXT NOT NULL,
    answer TEXT
  );
  CREATE INDEX runs_by_revision ON runs (revision);
  CREATE INDEX runs_by_status ON runs (status);
  CREATE INDEX runs_by_name ON runs (name);
  CREATE INDEX runs_by_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;
  CREATE INDEX runs_by_conversation ON runs (conversation_id);
  CREATE INDEX runs_by_worktree ON runs (worktree) WHERE worktree IS NOT NULL;

  CREATE TABLE change_sets (
    subject TEXT NOT NULL,
    turn INTEGER NOT NULL,
    data TEXT NOT NULL,
    diffs TEXT NOT NULL,
    PRIMARY KEY (subject, turn)
  );

  CREATE TABLE events (
    run_id INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    tokens INTEGER,
    data TEXT NOT NULL,
    PRIMARY KEY (run_id, seq)
  );
  CREATE INDEX events_with_tokens ON events (at, tokens) WHERE tokens IS NOT NULL;

  CREATE TABLE approvals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL,
    provider TEXT NOT NULL,
    cwd TEXT NOT NULL,
    target TEXT,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    asked_at INTEGER NOT NULL,
    outcome TEXT,
    decided_by TEXT,
    message TEXT,
    decided_at INTEGER
  );
  CREATE INDEX approvals_by_decision ON approvals (decided_at);

  CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at INTEGER NOT NULL,
    hits INTEGER NOT NULL DEFAULT 0,
    last_hit_at INTEGER,
    data TEXT NOT NULL
  );
`;
