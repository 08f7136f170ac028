export const ADD_ATTACHMENTS = `
  CREATE TABLE attachments (
    id TEXT PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    content TEXT NOT NULL
  );
  CREATE INDEX attachments_by_run ON attachments (run_id);
`;
