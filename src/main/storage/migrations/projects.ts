/** Gives projects, worktrees and checkpoints their own records. Until now each run held a copy of its worktree. */
export const ADD_PROJECTS = `
  CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder TEXT NOT NULL,
    -- Empty for this computer, since UNIQUE would let NULL repeat.
    target TEXT NOT NULL,
    UNIQUE (folder, target)
  );

  CREATE TABLE worktrees (
    path TEXT PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    data TEXT NOT NULL
  );

  CREATE TABLE checkpoints (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    moment TEXT NOT NULL,
    project_id INTEGER NOT NULL REFERENCES projects,
    taken_at INTEGER NOT NULL,
    vault TEXT,
    tree TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run_id, turn, moment)
  );
  CREATE INDEX checkpoints_by_tree ON checkpoints (vault, tree);

  CREATE TABLE vault_trees (
    vault TEXT NOT NULL,
    tree TEXT NOT NULL,
    PRIMARY KEY (vault, tree)
  );

  INSERT INTO projects (folder, target)
    SELECT DISTINCT data ->> '$.worktree.project', '' FROM runs WHERE worktree IS NOT NULL;
  INSERT INTO worktrees
    SELECT worktree, projects.id, json_remove(data -> '$.worktree', '$.path', '$.project')
    FROM runs JOIN projects ON folder = data ->> '$.worktree.project'
    WHERE runs.id IN (SELECT min(id) FROM runs WHERE worktree IS NOT NULL GROUP BY worktree);
  UPDATE runs SET data = json_set(data, '$.worktree', worktree) WHERE worktree IS NOT NULL;
`;
