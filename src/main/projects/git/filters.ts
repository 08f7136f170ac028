// A commit has a filtered file in its stored form, a pointer or ciphertext, while a checkout has its true content,
// and the one must never be written in place of the other.
import { type Change, changesBetween, readBlobs } from './blobs.ts';
import type { CheckoutFiles } from './checkout.ts';
import type { Git } from './git.ts';
import { toText } from './status.ts';

/** How a pointer of Git LFS or git-annex, and a file that git-crypt has encrypted, begin. */
const STORED_FORMS = ['version https://git-lfs.github.com/spec/', '/annex/objects/', '\0GITCRYPT\0'];
export const MARK_BYTES = Math.max(...STORED_FORMS.map(({ length }) => length));

export function isStoredForm(content: Buffer): boolean {
  return STORED_FORMS.some((mark) => content.toString('latin1', 0, MARK_BYTES).startsWith(mark));
}

export async function filteredAmong(git: Git, paths: string[]): Promise<string[]> {
  return [...(await filtersOf(git, paths)).keys()];
}

/** The name of the filter, for each of these paths that has one. */
export async function filtersOf(git: Git, paths: string[]): Promise<Map<string, string>> {
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = await git.fields(['check-attr', '-z', '--stdin', 'filter'], { input });
  const pairs = fields.flatMap((path, at) => (at % 3 === 0 ? [[path, fields[at + 2] ?? ''] as const] : []));
  return new Map(pairs.filter(([, filter]) => filter !== 'unspecified' && filter !== 'unset'));
}

/** The files that would be written in a stored form, on the way from one tree to another. */
export async function storedFormsBetween(files: CheckoutFiles, from: string, to: string): Promise<string[]> {
  return hasFilters(files) ? inStoredForm(files.git, await changesBetween(files.git, from, to)) : [];
}

/** The filtered files that these changes would write in a stored form. */
export async function storedFormsAmong(files: CheckoutFiles, changes: Change[]): Promise<string[]> {
  const stored = hasFilters(files) ? await inStoredForm(files.git, changes) : [];
  return stored.length > 0 ? filteredAmong(files.git, stored) : [];
}

export function hasFilters({ config }: CheckoutFiles): boolean {
  return config.some((entry) => entry.startsWith('filter.'));
}

async function inStoredForm(git: Git, changes: Change[]): Promise<string[]> {
  const written = changes.flatMap(({ name, to }) => (to?.mode.startsWith('100') ? { name, id: to.id } : []));
  const ids = written.map(({ id }) => id);
  const isStored = (await readBlobs(git, ids)).map(isStoredForm);
  return written.filter((_, at) => isStored[at]).map(({ name }) => toText(name));
}
