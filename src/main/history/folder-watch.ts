import { type FSWatcher, watch } from 'node:fs';

/** Tells of changes directly inside a few folders. It costs nothing while they are still. */
export class FolderWatch {
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  /** Returns whether a folder is new, since a change in it may just have been missed. */
  set(folders: string[]): boolean {
    for (const folder of this.#watchers.keys()) if (!folders.includes(folder)) this.#drop(folder);
    const before = this.#watchers.size;
    for (const folder of folders) if (!this.#watchers.has(folder)) this.#add(folder);
    return this.#watchers.size > before;
  }

  #add(folder: string): void {
    try {
      const watcher = watch(folder, { persistent: false }, (_event, name) => {
        // Reading a database touches its `-shm`, and Codex keeps its logs in databases beside its titles.
        if (!/-shm$|\.sqlite(-wal)?$/.test(name ?? '')) this.#changed();
      });
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.#drop(folder)),
      );
    } catch {
      // It is gone, or the system has no watch to spare. The regular sync still comes.
    }
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }
}
