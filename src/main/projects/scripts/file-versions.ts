import { createHash } from 'node:crypto';
import type { RunSummary } from '../../../shared/run.ts';
import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { findCheckout, openFiles } from '../git/checkout.ts';
import { compareSnapshots } from '../git/compare.ts';
import type { GitSession } from '../git/session.ts';
import { takeSnapshot, versionOf } from '../git/snapshot.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';

const LOOK_MS = 60_000;
const MAX_ENTRIES = 50_000;
const GENERATED = /^(?:node_modules|__pycache__|\.venv|\.\w+_cache|\.cache|\.\.?)$/;

export interface Difference {
  path: string;
  isNew: boolean;
}

/** A run's files at one moment. */
export interface FilesVersion {
  /** Equal for equal files. In a repository it is that of a checkpoint of them. */
  id: string;
  /** Looks again, and says what has changed. It works for as long as the session is open. */
  next(): Promise<FilesVersion & { differences: Difference[] }>;
}

export async function readVersion(
  session: GitSession,
  { cwd, worktree }: Pick<RunSummary, 'cwd' | 'worktree'>,
): Promise<FilesVersion> {
  const checkout = worktree ? checkoutOf(worktree) : await findCheckout(session, cwd);
  if (!checkout) return versionOfStamps(session.machine, cwd, await readStamps(session.machine, cwd));
  const open = (): ReturnType<typeof openFiles> =>
    openFiles(session, checkout, { signal: AbortSignal.timeout(LOOK_MS) });
  const options = { maySkip: () => true };
  const describe = (snapshot: Awaited<ReturnType<typeof takeSnapshot>>): FilesVersion => ({
    id: versionOf(snapshot),
    async next() {
      const files = await open();
      const now = await takeSnapshot(files, options);
      const isSame = versionOf(now) === versionOf(snapshot);
      const changed = isSame ? [] : (await compareSnapshots(files.git, snapshot, now)).files;
      return { ...describe(now), differences: changed.map(({ path, kind }) => ({ path, isNew: kind === 'added' })) };
    },
  });
  return describe(await takeSnapshot(await open(), options));
}

/** Outside a repository, files are told apart by their sizes and times. */
function versionOfStamps(machine: Machine, folder: string, stamps: Map<string, string>): FilesVersion {
  return {
    id: createHash('sha256')
      .update(JSON.stringify([...stamps]))
      .digest('hex'),
    async next() {
      const now = await readStamps(machine, folder);
      const differences = [...new Set([...stamps.keys(), ...now.keys()])]
        .filter((path) => stamps.get(path) !== now.get(path))
        .map((path) => ({ path, isNew: !stamps.has(path) }));
      return { ...versionOfStamps(machine, folder, now), differences };
    },
  };
}

async function readStamps({ files }: Machine, top: string): Promise<Map<string, string>> {
  const { basename, relative, sep } = pathStyle(top);
  const stamps = new Map<string, string>();
  let seen = 0;
  for (let folders = [top]; folders.length > 0; ) {
    const listed = await Promise.all(folders.flatMap((folder) => [files.glob(folder, '*'), files.glob(folder, '.*')]));
    const paths = listed.flat().filter((path) => !GENERATED.test(basename(path)));
    seen += paths.length;
    if (seen > MAX_ENTRIES) throw new Error(`${top} is no Git repository, and has too many files to follow.`);
    const entries = await files.entriesAt(paths);
    folders = paths.filter((_, at) => entries[at]?.kind === 'folder');
    for (const [at, path] of paths.entries()) {
      const entry = entries[at];
      if (entry && entry.kind !== 'folder') stamps.set(relative(top, path).replaceAll(sep, '/'), entry.stamp);
    }
  }
  return stamps;
}
