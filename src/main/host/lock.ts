import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { explainStorageError, sqliteCode } from '../storage/database.ts';

const SQLITE_BUSY = 5;

export class HostRunningError extends Error {
  constructor(dataFolder: string) {
    super(`Belay is already running for ${dataFolder}. Run "belay quit" to stop it.`);
  }
}

/** SQLite's file lock, which every OS drops when its process dies: a crash leaves nothing stale to judge. */
export function lockDataFolder(dataFolder: string): () => void {
  const path = join(dataFolder, 'host.lock');
  let lock: DatabaseSync | undefined;
  try {
    // Two hosts that start together can each block the other's first try, hence the short wait.
    const held = new DatabaseSync(path, { timeout: 200 });
    lock = held;
    held.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => held.close();
  } catch (error) {
    lock?.close();
    if (sqliteCode(error) === SQLITE_BUSY) throw new HostRunningError(dataFolder);
    throw new Error(explainStorageError(error, path));
  }
}
