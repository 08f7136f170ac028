import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { withLockState } from '../../../machines/paths/file-locks.ts';
import type { CliHome, Watcher } from '../../watcher.ts';
import { codexHome } from '../files.ts';
import { DaemonWatch } from './daemon-watch.ts';

/** Whoever has a thread open holds a lock on a file of its name. A crash leaves the file, but not the lock. */
async function openIds(cli: CliHome): Promise<string[]> {
  const folder = join(codexHome(cli), 'thread-writer-locks');
  const names = (await readdir(folder)).filter((name) => /^[\da-f-]{36}\.lock$/.test(name));
  const isHeld = (name: string): boolean => withLockState(join(folder, name), (isLocked) => isLocked);
  // Codex takes this one first, and waits for it. It can then never mistake our look for another writer.
  const held = withLockState(join(folder, '.coordination.lock'), (isBusy) => (isBusy ? names : names.filter(isHeld)));
  return held.map((name) => basename(name, '.lock'));
}

export const codexWatcher: Watcher = {
  provider: 'codex',
  how: 'Belay joins the daemon that Codex starts by itself, and changes none of its settings.',
  openIds,
  start: (context) => new DaemonWatch(context),
};
