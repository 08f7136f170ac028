import { closeSync, openSync, readSync } from 'node:fs';
import koffi from 'koffi';

const SHARED_WITHOUT_WAITING = 1 | 4;

let flock: ((descriptor: number, operation: number) => number) | undefined;

/** Takes a shared lock, which lasts until the descriptor is closed. On Windows, a locked file just cannot be read. */
function tryShare(descriptor: number): boolean {
  if (process.platform !== 'win32') {
    flock ??= koffi.load(null).func('int flock(int, int)');
    return flock(descriptor, SHARED_WITHOUT_WAITING) === 0;
  }
  try {
    readSync(descriptor, Buffer.alloc(1));
    return true;
  } catch {
    return false;
  }
}

/** Runs `work`, and tells it whether another process has the file locked. If not, none can lock it meanwhile. */
export function withLockState<T>(path: string, work: (isLocked: boolean) => T): T {
  let descriptor: number;
  try {
    descriptor = openSync(path, 'r');
  } catch {
    return work(false);
  }
  try {
    return work(!tryShare(descriptor));
  } finally {
    closeSync(descriptor);
  }
}
