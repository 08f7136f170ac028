import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { nameFiles } from '../../../../shared/changes.ts';
import type { Files } from '../../../machines/machine.ts';
import { pathStyle } from '../../../machines/paths/folders.ts';
import { PACKAGE_MANAGERS, type PackageManager } from '../../scripts/package-managers.ts';
import type { Furnishing } from './furnishing.ts';
import { ignoredAmong } from './included.ts';

const MAX_LOCK_BYTES = 64 * 1024 * 1024;
const NpmLock = z.object({
  packages: z.record(
    z.string(),
    z.object({ version: z.string().optional(), integrity: z.string().optional(), optional: z.boolean().optional() }),
  ),
});

export interface Reuse {
  /** The lock files whose packages the worktree has, and the folders that hold those. All are from its top. */
  locks: string[];
  folders: string[];
}

/** Copies installed packages from the user's checkout, where they are just what the worktree's lock file names. */
export async function reuseDependencies(furnishing: Furnishing): Promise<Reuse> {
  const { project, worktree, copier, note, tracked } = furnishing;
  const { files } = project.git.session.machine;
  const { join } = pathStyle(project.root);
  const reuse: Reuse = { locks: [], folders: [] };
  const locks = tracked.flatMap((lock) => {
    const manager = PACKAGE_MANAGERS.find((each) => each.installed && each.lock === posix.basename(lock));
    return manager?.installed ? { lock, manager, ...manager.installed } : [];
  });
  const tops = locks.map(({ lock }) => posix.dirname(lock));
  for (const { lock, manager, folder, manifest } of locks) {
    const top = posix.dirname(lock);
    const isOwn = (path: string): boolean => nearest(tops, path) === top;
    const manifests = tracked.filter((path) => posix.basename(path) === manifest && isOwn(path));
    const candidates = manifests.map((path) => posix.join(posix.dirname(path), folder));
    const entries = await files.entriesAt(candidates.map((path) => join(project.root, path)));
    const folders = candidates.filter((_, at) => entries[at]?.kind === 'folder');
    if (folders.length === 0 || (await Promise.all(folders.map((path) => copier.isFree(path)))).includes(false))
      continue;
    const isSame = async (path: string): Promise<boolean> => {
      const [ours, theirs] = await Promise.all(
        [project, worktree].map(({ root }) => readLock(files, join(root, path))),
      );
      return ours !== undefined && ours === theirs;
    };
    const matches = !(await Promise.all([lock, ...manifests].map(isSame))).includes(false);
    if (!matches || !(await isInstalled(files, join(project.root, top), manager))) {
      note('info', `The packages in your checkout are not those of this ${lock}, so they were not reused.`);
      continue;
    }
    const named = folders.map((path) => `${path}/`);
    if ((await ignoredAmong(worktree.git, named)).length < folders.length) continue;
    try {
      const leaving = await copier.copy(folders);
      if (leaving.length > 0) throw new Error(`${nameFiles(leaving)} leads out of the project.`);
    } catch (error) {
      await Promise.all(folders.map((path) => files.remove(join(worktree.root, path))));
      throw error;
    }
    reuse.locks.push(lock);
    reuse.folders.push(...folders);
    note('info', `Copied ${nameFiles(folders)} from your checkout, whose ${lock} is the same.`);
  }
  return reuse;
}

/** The deepest of these folders that holds a path. */
function nearest(folders: string[], path: string): string | undefined {
  const holders = folders.filter((folder) => folder === '.' || path.startsWith(`${folder}/`));
  return holders.toSorted((a, b) => Number(a === '.') - Number(b === '.') || b.length - a.length)[0];
}

/** Line endings may differ between a checkout and a worktree. */
async function readLock(files: Files, path: string): Promise<string | undefined> {
  const bytes = await files.read(path, MAX_LOCK_BYTES);
  return bytes && bytes.length < MAX_LOCK_BYTES ? bytes.toString('latin1').replaceAll('\r\n', '\n') : undefined;
}

/** After a pull the lock file is new and the packages are not, so the manager's own record of them is asked. */
async function isInstalled(files: Files, top: string, { name, lock, installed }: PackageManager): Promise<boolean> {
  const { join } = pathStyle(top);
  const records = (installed?.records ?? []).map((record) => join(top, installed?.folder ?? '', record));
  if (name === 'npm') {
    const [wanted, held] = await Promise.all(
      [join(top, lock), ...records].map(
        async (path) => NpmLock.safeParse(parse((await readLock(files, path)) ?? '')).data,
      ),
    );
    if (wanted && held) return holdsAll(wanted.packages, held.packages);
  }
  const [locked, ...entries] = await files.entriesAt([join(top, lock), ...records, join(top, installed?.folder ?? '')]);
  // An install writes the lock file a moment after the packages.
  const installedAt = (entries.find(Boolean)?.changedAt ?? 0) + 2000;
  return installedAt >= (locked?.changedAt ?? Number.POSITIVE_INFINITY);
}

type Packages = z.infer<typeof NpmLock>['packages'];

function holdsAll(wanted: Packages, held: Packages): boolean {
  const paths = [...new Set([...Object.keys(wanted), ...Object.keys(held)])];
  return paths
    .filter((path) => path.includes('node_modules/'))
    .every((path) => {
      const [want, have] = [wanted[path], held[path]];
      if (!want || !have) return want?.optional === true;
      return want.version === have.version && want.integrity === have.integrity;
    });
}
