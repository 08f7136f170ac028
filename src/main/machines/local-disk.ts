import { chmod, lstat, mkdir, mkdtemp, readdir, rename, rm, rmdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type DiskEdit, type RawDisk, rawEntry } from './raw-disk.ts';

export const localDisk: RawDisk = {
  entryAt: (path) =>
    lstat(path).then(
      ({ ino, size, mode, mtimeMs }) => rawEntry(mode, `${ino} ${size} ${mode} ${mtimeMs}`),
      (error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return null;
        throw error;
      },
    ),
  list: (folder) => readdir(folder, 'latin1'),
  removeIfEmpty: (folder) => rmdir(folder).catch(() => {}),
  beginEdit: async (root) => localEdit(await mkdtemp(join(root, '.belay-undo-'))),
};

function localEdit(aside: string): DiskEdit {
  const inverses: (() => Promise<unknown>)[] = [];
  async function step(done: Promise<unknown>, inverse: () => Promise<unknown>): Promise<void> {
    await done;
    inverses.push(inverse);
  }
  const clear = (): Promise<void> => rm(aside, { recursive: true, force: true, maxRetries: 3 });
  return {
    aside,
    async writeFile(path, content, permissions, exact) {
      await writeFile(path, content, { mode: exact ? 0o600 : permissions });
      if (exact) await chmod(path, permissions);
    },
    writeLink: (path, target) => symlink(target, path),
    move: (from, to) => step(rename(from, to), () => rename(to, from)),
    makeFolder: (path) => step(mkdir(path), () => rmdir(path)),
    removeFolder: (path) => step(rmdir(path), () => mkdir(path)),
    async rollBack() {
      for (const inverse of inverses.toReversed()) await inverse();
      await clear();
    },
    // The changes are made, whatever becomes of the leftovers.
    commit: () => clear().catch(() => {}),
  };
}
