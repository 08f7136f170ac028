import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { messageOf } from '../../shared/failure.ts';

const SQLITE = { readOnly: 8, ioError: 10, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 };

export function runsDatabase(dataFolder: string): string {
  return join(dataFolder, 'belay.db');
}

/** The primary result code of a `node:sqlite` error. */
export function sqliteCode(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff;
}

/** Names the cause and the remedy of a failed read or write of `path`. */
export function explainStorageError(error: unknown, path: string): string {
  const code = sqliteCode(error);
  const errno = (error as NodeJS.ErrnoException).code ?? '';
  if (code === SQLITE.full || errno === 'ENOSPC' || errno === 'EDQUOT') {
    return `The disk that holds ${path} is full. Free some space; nothing has been deleted.`;
  }
  if (code === SQLITE.ioError) {
    return `The disk that holds ${path} is full or failing (${messageOf(error)}). Free some space; nothing has been deleted.`;
  }
  if (code === SQLITE.readOnly || code === SQLITE.cannotOpen || ['EACCES', 'EPERM', 'EROFS'].includes(errno)) {
    return `Belay cannot write to ${path}: it is read-only or belongs to someone else. Make it writable, or set BELAY_HOME to another folder.`;
  }
  if (code === SQLITE.corrupt || code === SQLITE.notADatabase) {
    return `${path} is damaged (${messageOf(error)}) and was left as it is. Restore it from a backup, or move it away to start afresh.`;
  }
  return `Belay cannot use ${path}: ${messageOf(error)}`;
}

/** SQL, or a function for what SQL cannot say plainly. */
export type Migration = string | ((database: DatabaseSync) => void);

/** `migrations[n]` takes the schema from version n to n + 1. A released entry never changes. */
export function openDatabase(path: string, migrations: readonly Migration[]): DatabaseSync {
  let database: DatabaseSync | undefined;
  try {
    database = new DatabaseSync(path, { timeout: 5000 });
    migrate(database, migrations);
    return database;
  } catch (error) {
    database?.close();
    throw new Error(explainStorageError(error, path));
  }
}

function migrate(database: DatabaseSync, migrations: readonly Migration[]): void {
  // Read before anything is written, so that a file we do not understand stays untouched.
  const version = Number(database.prepare('PRAGMA user_version').get()?.user_version);
  if (version > migrations.length) {
    throw new Error(
      `a newer Belay wrote it (format ${version}; this one reads up to ${migrations.length}). It was left as it is. Upgrade Belay.`,
    );
  }
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
  if (version === migrations.length) return;
  transaction(database, () => {
    for (const step of migrations.slice(version)) {
      if (typeof step === 'string') database.exec(step);
      else step(database);
    }
    database.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}

export function transaction<T>(database: DatabaseSync, work: () => T): T {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    // SQLite has already rolled back after some errors, such as a full disk.
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

/** The JSON in each row's `data` column. */
export function parseRows<T>(rows: Record<string, unknown>[]): T[] {
  return rows.map((row) => JSON.parse(String(row.data)) as T);
}
