// Belay runs no Git filter. So a commit or a worktree has a filtered file in its stored form, a pointer or ciphertext,
// while the user's checkout has its true content, and the one must never be written in place of the other.
import type { CheckoutFiles } from './checkout.ts';
import { DIFF_TREE } from './diff.ts';
import type { Git } from './git.ts';

/** How a pointer of Git LFS or git-annex, and a file that git-crypt has encrypted, begin. */
const STORED_FORMS = ['version https://git-lfs.github.com/spec/', '/annex/objects/', '\0GITCRYPT\0'];
const MARK_BYTES = Math.max(...STORED_FORMS.map(({ length }) => length));

export async function filteredAmong(git: Git, paths: string[]): Promise<string[]> {
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = await git.fields(['check-attr', '-z', '--stdin', 'filter'], { input });
  return fields.filter((_, at) => at % 3 === 0 && !['unspecified', 'unset'].includes(fields[at + 2] ?? ''));
}

/** The files that would be written in a stored form, on the way from one tree to another. */
export async function storedFormsBetween({ git, config }: CheckoutFiles, from: string, to: string): Promise<string[]> {
  if (!config.some((entry) => entry.startsWith('filter.'))) return [];
  const fields = await git.fields([...DIFF_TREE, '--raw', '-z', '--diff-filter=d', from, to]);
  const written = fields.flatMap((field, at) => {
    const [, mode, , id = ''] = field.split(' ');
    return at % 2 === 0 && mode?.startsWith('100') ? { id, path: fields[at + 1] ?? '' } : [];
  });
  const blobs = await git.bytes(['cat-file', '--batch=%(objectsize)'], {
    input: written.map(({ id }) => `${id}\n`).join(''),
  });
  const found: string[] = [];
  let at = 0;
  for (const { path } of written) {
    const start = blobs.indexOf('\n', at) + 1;
    const end = start + Number(blobs.toString('latin1', at, start));
    const beginning = blobs.toString('latin1', start, Math.min(end, start + MARK_BYTES));
    if (STORED_FORMS.some((mark) => beginning.startsWith(mark))) found.push(path);
    at = end + 1;
  }
  return found;
}
