// Each worktree has a folder of Git objects in the data folder, for what its repository must neither gain nor prune:
// the files as they were last applied, and as they were when it was archived.
import type { Worktree } from '../../../shared/changes.ts';
import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { type CheckoutFiles, openFiles } from '../git/checkout.ts';
import type { Checkout } from '../git/facts.ts';
import type { Git } from '../git/git.ts';
import type { GitSession } from '../git/session.ts';

export function archivesFolder({ keptFolder }: Machine): string {
  return pathStyle(keptFolder).join(keptFolder, 'archives');
}

export function archiveFolder(machine: Machine, { path }: Pick<Worktree, 'path'>): string {
  const { join, basename } = pathStyle(path);
  return join(archivesFolder(machine), basename(path));
}

/** The same Git, also reading the worktree's archive folder if it has one. */
export async function withArchive(git: Git, worktree: Worktree): Promise<Git> {
  const folder = archiveFolder(git.session.machine, worktree);
  return (await git.session.machine.files.kindOf(folder)) ? git.borrowing([folder]) : git;
}

/** Copies a commit of this session to the archive folder, with all of its history that the user's checkout lacks. */
export async function storeCommit(
  session: GitSession,
  project: Checkout,
  worktree: Worktree,
  commit: string,
  borrowed: string[] = [],
): Promise<void> {
  const folder = archiveFolder(session.machine, worktree);
  await session.machine.files.makeFolder(pathStyle(folder).join(folder, 'pack'));
  const files = await openFiles(session, project, { objects: { folder } });
  await packHistory(files, folder, commit, [await session.objectsFolder(), ...borrowed]);
}

/** `folder` is where `project` was opened to write its objects. */
export async function packHistory(
  { git, head }: CheckoutFiles,
  folder: string,
  commit: string,
  sources: string[],
): Promise<void> {
  const prefix = pathStyle(folder).join(folder, 'pack', 'pack');
  // A partial clone lacks the files of old commits, and can fetch them again.
  const args = ['pack-objects', '--revs', '--quiet', '--non-empty', '--missing=allow-any', prefix];
  await git.borrowing(sources).bytes(args, { input: `${commit}\n${head ? `^${head}\n` : ''}` });
}
