import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { Worktree } from '../../shared/changes.ts';
import { ProjectStore } from './project-store.ts';

/** A worktree's record is made with its first run, and deleted with its last. */
export class WorktreeStore {
  readonly #sql: SQLTagStore;
  readonly #projects: ProjectStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
    this.#projects = new ProjectStore(database);
  }

  get(path: string): Worktree | undefined {
    const row = this.#sql.get`
      SELECT path, folder, data FROM worktrees JOIN projects ON id = project_id WHERE path = ${path}`;
    return row && toWorktree(row);
  }

  /** The one in which a real path lies. */
  holding(folder: string, target: string | undefined): Worktree | undefined {
    const row = this.#sql.get`
      SELECT path, folder, data FROM worktrees JOIN projects ON id = project_id
      WHERE target = ${target ?? ''} AND substr(${folder}, 1, length(path) + 1) IN (path, path || '/', path || char(92))`;
    return row && toWorktree(row);
  }

  all(): Worktree[] {
    return this.#sql.all`SELECT path, folder, data FROM worktrees JOIN projects ON id = project_id`.map(toWorktree);
  }

  save({ path, project, ...rest }: Worktree): void {
    const { id } = this.#projects.at(project, rest.target);
    this.#sql.run`INSERT OR REPLACE INTO worktrees VALUES (${path}, ${id}, ${JSON.stringify(rest)})`;
  }

  delete(path: string): void {
    this.#sql.run`DELETE FROM worktrees WHERE path = ${path}`;
  }
}

function toWorktree({ path, folder, data }: Record<string, unknown>): Worktree {
  return {
    path: String(path),
    project: String(folder),
    ...(JSON.parse(String(data)) as Omit<Worktree, 'path' | 'project'>),
  };
}
