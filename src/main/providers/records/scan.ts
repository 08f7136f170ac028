import { existsSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../../shared/failure.ts';

export interface FoundFile {
  path: string;
  stats: Stats;
}

/** One look at a CLI's files. What is absent is no problem; what is there and cannot be read is noted. */
export class Scan {
  /** Where a change would show, each with the time of its newest file. */
  readonly folders = new Map<string, number>();
  readonly problems = new Map<string, string>();

  names(folder: string): string[] {
    const names = this.#attempt(folder, () => readdirSync(folder));
    if (names) this.#follow(folder, 0);
    return names ?? [];
  }

  /** Only plain files: reading a pipe would never end. */
  file(path: string): FoundFile | undefined {
    const stats = this.#attempt(path, () => statSync(path, { throwIfNoEntry: false }));
    if (!stats?.isFile()) return undefined;
    this.#follow(dirname(path), stats.mtimeMs);
    return { path, stats };
  }

  /** Files with a matching name, down to `depth` folders below. */
  files(folder: string, name: RegExp, depth: number): FoundFile[] {
    return this.names(folder).flatMap((each) => {
      const path = folder + sep + each;
      if (name.test(each)) return this.file(path) ?? [];
      return depth > 0 ? this.files(path, name, depth - 1) : [];
    });
  }

  /** A small file beside the conversations; empty if there is none. */
  text(path: string): string {
    const bytes = this.file(path) && this.#attempt(path, () => readFileSync(path));
    return new TextDecoder().decode(bytes);
  }

  query<T>(path: string, read: (database: DatabaseSync) => T): T | undefined {
    if (!this.file(path)) return undefined;
    return this.#attempt(path, () => queryReadOnly(path, read));
  }

  #follow(folder: string, time: number): void {
    if ((this.folders.get(folder) ?? -1) >= time) return;
    this.folders.set(folder, time);
    if (this.folders.has(dirname(folder))) this.#follow(dirname(folder), time);
  }

  #attempt<T>(path: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      const absent = ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
      if (!absent) this.problems.set(path, messageOf(error));
      return undefined;
    }
  }
}

export function queryReadOnly<T>(path: string, read: (database: DatabaseSync) => T): T {
  const url = pathToFileURL(path);
  // Even a read-only connection would make `-wal` and `-shm` files beside a closed database, and leave them there.
  if (!existsSync(`${path}-wal`)) url.search = 'immutable=1';
  const database = new DatabaseSync(url, { readOnly: true, timeout: 500 });
  try {
    return read(database);
  } finally {
    database.close();
  }
}
