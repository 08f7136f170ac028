export const ADD_UNDOS = `
  CREATE TABLE undos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    made_at INTEGER NOT NULL,
    vault TEXT NOT NULL,
    -- Holds the files as they were and as they became. NULL once it has expired.
    tree TEXT,
    in_effect INTEGER NOT NULL,
    told INTEGER NOT NULL,
    data TEXT NOT NULL
  );
  CREATE INDEX undos_by_run ON undos (run_id);
`;
