/** The window opens on these runs whatever their age, and must not read every run to find them. */
export const ADD_LIST_INDEXES = `
  CREATE INDEX unseen_changes ON runs (id)
    WHERE worktree IS NULL AND data ->> '$.changes.files' > 0 AND NOT data ->> '$.changes.seen';
  CREATE INDEX pinned_runs ON runs (id) WHERE data ->> 'pinned';
  CREATE INDEX unread_runs ON runs (id) WHERE data ->> 'unread';
`;
