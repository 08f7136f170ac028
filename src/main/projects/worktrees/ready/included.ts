import { nameFiles } from '../../../../shared/changes.ts';
import { readText } from '../../../machines/machine.ts';
import { pathStyle } from '../../../machines/paths/folders.ts';
import type { CheckoutFiles } from '../../git/checkout.ts';
import type { Git } from '../../git/git.ts';
import type { Furnishing } from './furnishing.ts';

export const INCLUDE_FILE = '.worktreeinclude';
const MAX_FILES = 50_000;
const MAX_BYTES = 2 * 1024 ** 3;

/** Those of these paths that Git ignores. A folder's ends in a slash. */
export async function ignoredAmong(git: Git, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // "./" keeps a name that starts with a colon from being read as a pattern.
  const input = paths.map((path) => `./${path}\0`).join('');
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  const { code, stdout, stderr } = await git.attempt(['check-ignore', '-z', '--stdin'], { input, env });
  if (code > 1) throw new Error(`Git failed in ${git.folder}: ${stderr}`);
  return String(stdout)
    .split('\0')
    .slice(0, -1)
    .map((path) => path.slice('./'.length));
}

/** The ignored files of the user's checkout that its `.worktreeinclude` lists. */
async function listIncluded({ git, root }: CheckoutFiles): Promise<string[]> {
  const { join } = pathStyle(root);
  const list = await readText(git.session.machine.files, join(root, INCLUDE_FILE));
  if (list === undefined) throw new Error('It is no readable text file.');
  if (!list) return [];
  const folder = await git.session.makeFolder({ list: list.replaceAll('\r\n', '\n') });
  const listed = await git.fields([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    `--exclude-from=${join(folder, 'list')}`,
  ]);
  // What ends in a slash is another repository.
  return ignoredAmong(
    git,
    listed.filter((path) => !path.endsWith('/')),
  );
}

/** Returns the files that it copied. */
export async function copyIncluded({ project, worktree, copier, note }: Furnishing): Promise<string[]> {
  const listed = await listIncluded(project);
  const isFree = await Promise.all(listed.map((path) => copier.isFree(path)));
  const free = listed.filter((_, at) => isFree[at]);
  // A secret that the worktree's commit does not ignore would be taken for the agent's work, and be committed.
  const paths = await ignoredAmong(worktree.git, free);
  const ignored = new Set(paths);
  const exposed = free.filter((path) => !ignored.has(path));
  if (exposed.length > 0) {
    note('warning', `Not copied, since the worktree's commit does not have Git ignore it: ${nameFiles(exposed)}.`);
  }
  const { files } = project.git.session.machine;
  const entries = await files.entriesAt(paths.map((path) => pathStyle(project.root).join(project.root, path)));
  if (paths.length > MAX_FILES || entries.reduce((sum, entry) => sum + (entry?.size ?? 0), 0) > MAX_BYTES) {
    throw new Error('It lists over 50,000 files or 2 GiB. List less, and let "setup" make the rest.');
  }
  const leftOut = await copier.copy(paths);
  if (leftOut.length > 0) note('warning', `Not copied, since it leads out of the project: ${nameFiles(leftOut)}.`);
  const copied = paths.filter((path) => !leftOut.includes(pathStyle(project.root).normalize(path)));
  if (copied.length > 0) note('info', `Copied ${nameFiles(copied)} from your checkout.`);
  return copied;
}
