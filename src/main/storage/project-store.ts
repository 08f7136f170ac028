import type { DatabaseSync, SQLTagStore } from 'node:sqlite';
import type { Project } from '../../shared/project.ts';

export class ProjectStore {
  readonly #sql: SQLTagStore;

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore();
  }

  /** Makes the record the first time that a folder is named. */
  at(folder: string, target = ''): Project {
    return toProject(
      this.#sql.get`SELECT * FROM projects WHERE folder = ${folder} AND target = ${target}` ??
        this.#sql.get`INSERT INTO projects (folder, target) VALUES (${folder}, ${target}) RETURNING *`,
    );
  }

  all(): Project[] {
    return this.#sql.all`SELECT * FROM projects ORDER BY id`.map(toProject);
  }
}

function toProject({ id, folder, target }: Record<string, unknown> = {}): Project {
  return { id: Number(id), folder: String(folder), target: String(target) || undefined };
}
