import { pathStyle } from '../../machines/paths/folders.ts';
import type { Git } from './git.ts';
import { readStatus, type Status } from './status.ts';

export interface Snapshot extends Status {
  tree: string;
}

/** The files on disk as a git tree. Only files that differ from HEAD are read, and outside `paths` none. */
export async function takeSnapshot(git: Git, paths: string[] = []): Promise<Snapshot> {
  const status = await readStatus(git, paths);
  const { head, present, gone } = status;
  if (head && present.length + gone.length === 0) {
    return { ...status, tree: await git.text(['rev-parse', `${head}^{tree}`]) };
  }
  const folder = await git.session.makeFolder({ empty: '' });
  const env = { GIT_INDEX_FILE: pathStyle(folder).join(folder, 'index') };
  async function update(files: string[], ...flags: string[]): Promise<void> {
    const input = Buffer.from(files.map((path) => `${path}\0`).join(''), 'latin1');
    if (files.length > 0) await git.bytes(['update-index', ...flags, '-z', '--stdin'], { env, input });
  }
  await git.bytes(['read-tree', head ?? '--empty'], { env });
  await update(gone, '--force-remove');
  await update(present, '--add', '--remove', '--replace');
  return { ...status, tree: await git.text(['write-tree', '--missing-ok'], { env }) };
}
