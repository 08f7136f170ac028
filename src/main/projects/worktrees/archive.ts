import type { Worktree } from '../../../shared/changes.ts';
import { ARCHIVE_DAYS, type Archive } from '../../../shared/landing.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { findCheckout, openFiles, openRefs } from '../git/checkout.ts';
import { commitTree } from '../git/commit.ts';
import { DIFF_TREE, pathsBetween } from '../git/diff.ts';
import { listIgnored } from '../git/ignored.ts';
import type { GitSession } from '../git/session.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import { asInput, rawFields, toText } from '../git/status.ts';
import { emptyIndex } from '../git/trees.ts';
import { archiveFolder, packHistory, storeCommit, withArchive } from './archive-folder.ts';
import { checkoutOf, projectOf, removeWorktree } from './lifecycle.ts';
import { withoutCopies } from './ready/copies.ts';
import { furnish } from './ready/furnish.ts';

const DAY_MS = 24 * 3600_000;

/** Saves a worktree's commits and files. Of what Git ignores it saves the small files that are not in a large folder. */
export async function saveArchive(session: GitSession, worktree: Worktree): Promise<Archive> {
  const project = await projectOf(session, worktree);
  const until = Date.now() + ARCHIVE_DAYS * DAY_MS;
  const branch = (await (await openRefs(session, project)).resolve(`refs/heads/${worktree.branch}`)) ?? worktree.base;
  if (!(await session.machine.files.kindOf(worktree.path))) {
    await storeCommit(session, project, worktree, branch);
    return { until, tip: branch, files: branch };
  }
  const files = await openFiles(session, checkoutOf(worktree));
  const ignored = await withoutCopies(session.machine.files, worktree, await listIgnored(files.git));
  const fromDisk = ignored.filter((path) => !path.endsWith('/'));
  const { tree, head, borrowed, problems } = await takeSnapshot(files, {
    fromDisk,
    maySkip: (path) => fromDisk.includes(path),
  });
  if (problems.length > 0) throw new Error(problems.join(' '));
  const git = files.git.borrowing(borrowed);
  // The agent may have left the branch, and committed further.
  const tip = head && (await git.isAncestor(branch, head)) ? head : branch;
  const commit = await commitTree(git, tree, [tip], 'archived');
  await storeCommit(session, project, worktree, commit, borrowed);
  return { until, tip, files: commit };
}

/** Makes the worktree again where it was. A branch that is still there is taken as it is now. */
export async function restoreArchive(
  session: GitSession,
  worktree: Worktree,
  archive: Archive,
): Promise<Partial<Worktree>> {
  const { path, branch } = worktree;
  const project = await projectOf(session, worktree);
  const refs = await openRefs(session, project);
  if (await session.machine.files.kindOf(path)) throw new Error(`${path} is in the way. Move it, then try again.`);
  const keepBranch = (await refs.resolve(`refs/heads/${branch}`)) !== null;
  if (!keepBranch) {
    const repository = await openFiles(session, project, { objects: 'repository' });
    await packHistory(repository, repository.objectsFolder, archive.tip, [archiveFolder(session.machine, worktree)]);
  }
  const place = keepBranch ? [path, branch] : ['-b', branch, path, archive.tip];
  const added = await refs.attempt(['worktree', 'add', '--quiet', '--no-checkout', '--lock', ...place]);
  if (added.code !== 0) throw new Error(`The worktree could not be restored. Git says: ${added.stderr}`);
  try {
    const checkout = await findCheckout(session, path);
    if (checkout?.root !== path) throw new Error(`Git did not make a worktree in ${path}.`);
    const { git } = await openFiles(session, checkout, { objects: 'repository' });
    await git.bytes(['read-tree', '--reset', '-u', 'HEAD']);
    const made = { ...worktree, gitDir: checkout.gitDir };
    const furnished = await furnish(session, made);
    await writeSavedFiles(session, made, archive);
    // So that the pane offers the set-up, since no turn may come to run it.
    const setup = furnished.setup && { ...furnished.setup, wasTried: true };
    return { ...furnished, setup, gitDir: checkout.gitDir, isFromHead: false };
  } catch (error) {
    await removeWorktree(session, worktree, { keepBranch });
    throw error;
  }
}

async function writeSavedFiles(session: GitSession, worktree: Worktree, archive: Archive): Promise<void> {
  if (archive.files === archive.tip) return;
  const files = await openFiles(session, checkoutOf(worktree));
  const { tree, head, borrowed } = await takeSnapshot(files);
  const git = await withArchive(files.git.borrowing(borrowed), worktree);
  // Where the branch has moved on, its newer files stay.
  const own = head === archive.tip ? null : new Set(await pathsBetween(git, archive.tip, archive.files));
  async function differing(filter: string): Promise<string[]> {
    const args = [...DIFF_TREE, '--name-only', '-z', `--diff-filter=${filter}`, tree, archive.files];
    return (await rawFields(git, args)).filter((path) => own?.has(toText(path)) ?? true);
  }
  const { join } = pathStyle(worktree.path);
  for (const path of await differing('D')) await session.machine.files.remove(join(worktree.path, toText(path)));
  const env = await emptyIndex(git);
  await git.bytes(['read-tree', archive.files], { env });
  await git.bytes(['checkout-index', '--force', '-z', '--stdin'], { env, input: asInput(await differing('d')) });
}
