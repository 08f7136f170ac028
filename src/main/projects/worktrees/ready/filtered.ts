import { nameFiles } from '../../../../shared/changes.ts';
import { pathStyle } from '../../../machines/paths/folders.ts';
import type { CheckoutFiles } from '../../git/checkout.ts';
import { isStoredForm, MARK_BYTES } from '../../git/filters.ts';
import { cryptKeysIn, openKnownFilters } from '../../git/true-content.ts';
import type { Furnishing } from './furnishing.ts';

/** Git reads a file again if it is as new as the index, and without its filter would then take it for changed. */
const BACKDATED_MS = 5000;

/** Replaces the pointers of LFS and the ciphertext of git-crypt with the files that they stand for. */
export async function checkOutFiltered(
  files: CheckoutFiles,
  original: CheckoutFiles,
  tracked: string[],
  note: Furnishing['note'],
): Promise<void> {
  const { machine } = files.git.session;
  const { join } = pathStyle(files.root);
  // git-crypt looks for its keys in a worktree's own Git folder, and the agent's every "git status" would fail.
  if (await machine.files.kindOf(cryptKeysIn(original.gitDir))) {
    await machine.files.copy(cryptKeysIn(original.gitDir), cryptKeysIn(files.gitDir));
  }
  const { git, covers } = await openKnownFilters({ ...original, git: files.git });
  const paths = await covers(tracked);
  if (paths.length === 0) return;
  const input = paths.map((path) => `${path}\0`).join('');
  const places = paths.map((path) => join(files.root, path));
  await Promise.all(places.map((place) => machine.files.remove(place)));
  const { code, stderr } = await git.attempt(['checkout-index', '--force', '-z', '--stdin'], { input });
  if (code !== 0) {
    await files.git.bytes(['checkout-index', '--force', '-u', '-z', '--stdin'], { input });
    throw new Error(stderr);
  }
  // A target's clock may differ from this computer's.
  const [first] = await machine.files.entriesAt(places.slice(0, 1));
  await machine.files.setModified(places, (first?.changedAt ?? Date.now()) - BACKDATED_MS);
  await git.bytes(['update-index', '-z', '--stdin'], { input });
  const stored: string[] = [];
  for (const path of paths) {
    const starts = [files, original].map(({ root }) => machine.files.read(join(root, path), MARK_BYTES));
    const [ours, theirs] = (await Promise.all(starts)).map((start) => !!start && isStoredForm(start));
    if (ours && !theirs) stored.push(path);
  }
  if (stored.length === 0) return;
  note('warning', `Git LFS could not fetch ${nameFiles(stored)}. Run "git lfs pull" in ${files.root}.`);
}
