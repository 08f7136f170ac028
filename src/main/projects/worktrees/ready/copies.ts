// The ignored files that Belay or the set-up put in a worktree. Both can again, so nobody is asked about their loss.
import type { Worktree } from '../../../../shared/changes.ts';
import type { Files } from '../../../machines/machine.ts';
import { pathStyle } from '../../../machines/paths/folders.ts';
import { openFiles } from '../../git/checkout.ts';
import { listIgnored } from '../../git/ignored.ts';
import type { GitSession } from '../../git/session.ts';
import { checkoutOf } from '../lifecycle.ts';

type Copies = NonNullable<Worktree['copies']>;

/** Keeps the worktree's record small. A file beyond these is named like any other ignored one. */
const MAX_REMEMBERED = 200;
/** Any other folder that a set-up makes, such as `data`, may come to hold work. */
const PACKAGE_FOLDER = /^(?:.*?\/)??(?:node_modules|vendor|\.?venv|Pods)(?=\/)/;

/** A file counts for as long as it is unchanged, and a folder of packages whatever becomes of it. */
export async function describeCopies(
  files: Files,
  worktree: Worktree,
  paths: string[],
  packageFolders: string[],
): Promise<Copies> {
  const remembered = paths.slice(0, MAX_REMEMBERED);
  const stamps = await stampsOf(files, worktree, remembered);
  return Object.fromEntries([
    ...remembered.map((path, at) => [path, stamps[at]]),
    ...packageFolders.map((folder) => [`${folder}/`, '']),
  ]);
}

/** A worktree's ignored files, less its copies. */
export async function listOwnIgnored(session: GitSession, worktree: Worktree): Promise<string[]> {
  const { git } = await openFiles(session, checkoutOf(worktree));
  return withoutCopies(session.machine.files, worktree, await listIgnored(git));
}

/** The worktree's copies with what a set-up has made. `before` is what `listOwnIgnored` gave before that ran. */
export async function withSetupsFiles(session: GitSession, worktree: Worktree, before: string[]): Promise<Copies> {
  const packageFolderOf = (path: string): string | undefined => PACKAGE_FOLDER.exec(path)?.[0];
  const known = new Set(before.map((path) => packageFolderOf(path) ?? path));
  const made = (await listOwnIgnored(session, worktree)).filter((path) => !known.has(packageFolderOf(path) ?? path));
  const folders = [...new Set(made.flatMap((path) => packageFolderOf(path) ?? []))];
  const paths = made.filter((path) => !path.endsWith('/') && !packageFolderOf(path));
  return { ...worktree.copies, ...(await describeCopies(session.machine.files, worktree, paths, folders)) };
}

export async function withoutCopies(files: Files, worktree: Worktree, ignored: string[]): Promise<string[]> {
  const { copies = {} } = worktree;
  const folders = Object.keys(copies).filter((path) => path.endsWith('/'));
  const others = ignored.filter((path) => !folders.some((folder) => path.startsWith(folder)));
  const stamps = await stampsOf(files, worktree, others);
  return others.filter((path, at) => !Object.hasOwn(copies, path) || copies[path] !== stamps[at]);
}

async function stampsOf(files: Files, { path: top }: Worktree, paths: string[]): Promise<string[]> {
  const entries = await files.entriesAt(paths.map((path) => pathStyle(top).join(top, path)));
  return entries.map((entry) => entry?.stamp ?? '');
}
