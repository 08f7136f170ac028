// A commit holds some files in another form than the disk: with other line endings, or as a filter stores them. To give
// back the very bytes, a checkpoint takes those files from the disk even though Git holds them to be unchanged.
import { pathStyle } from '../../machines/paths/folders.ts';
import type { CheckoutFiles } from './checkout.ts';
import { filteredAmong, hasFilters } from './filters.ts';
import { asInput, type RawPath, toRaw, toText } from './status.ts';
import { digest, emptyIndex } from './trees.ts';

/** A project may have gigabytes in LFS. Beyond this, its largest unchanged files stay in their stored form. */
const MAX_FILTERED_BYTES = 64 * 1024 * 1024;
/** An entry of `ls-files --stage --debug -z` for a plain file. The size is that on disk when Git last looked. */
const INDEX_ENTRY = /^100\d{3} (\w+) 0\t([^\0]*)\0((?: {2}.*\n)*?) {2}size: (\d+)/gm;
/** Makes Git write all the files to one pack, which is many times faster than an object for each. */
const TO_ONE_PACK = ['-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1'];

interface IndexEntry {
  id: string;
  name: RawPath;
  stamp: string;
  size: number;
}

export interface VerbatimHead {
  /** `HEAD`'s tree, with each converted file as it is on disk. */
  tree: string | null;
  /** Converted files that `tree` lacks in that form, since they were being changed when it was made. */
  missed: RawPath[];
}

/** `changed` are the files that may differ from `HEAD`. The others are read once, and again when the index changes. */
export async function verbatimHead(files: CheckoutFiles, changed: Set<RawPath>): Promise<VerbatimHead> {
  const { git, root, headTree, options } = files;
  const { entries, version } = await findConverted(files);
  if (!headTree || entries.length === 0) return { tree: headTree, missed: [] };
  const key = JSON.stringify(['verbatim', root, options.objects]);
  return git.session.recall(
    key,
    async () => `${headTree} ${version}`,
    async () => {
      const names = entries.map(({ name }) => name);
      const env = await emptyIndex(git);
      const input = asInput(names.filter((name) => !changed.has(name)));
      await git.bytes(['read-tree', headTree], { env });
      await git.bytes([...TO_ONE_PACK, 'update-index', '--add', '--remove', '-z', '--stdin'], { env, input });
      const tree = await git.text(['write-tree', '--missing-ok'], { env });
      return { tree, missed: names.filter((name) => changed.has(name)) };
    },
  );
}

/** Git notes the size that each file has on disk, so a converted one shows without being read. */
function findConverted(files: CheckoutFiles): Promise<{ entries: IndexEntry[]; version: string }> {
  const { git, gitDir } = files;
  const { session } = git;
  const stamp = (): Promise<string> => session.machine.files.stampOf(pathStyle(gitDir).join(gitDir, 'index'));
  return session.recall(`converted ${gitDir}`, stamp, async () => {
    const listing = (await git.bytes(['ls-files', '--stage', '--debug', '-z'])).toString('latin1');
    const all = [...listing.matchAll(INDEX_ENTRY)]
      .map(([, id = '', name = '', stamp = '', size]): IndexEntry => ({ id, name, stamp, size: Number(size) }))
      // Git compares such a file by its content, and so lists it as changed if it is converted.
      .filter(({ size }) => size > 0);
    if (all.length === 0) return { entries: [], version: '' };
    const paths = all.map(({ name }) => toText(name));
    const [sizes, filteredPaths] = await Promise.all([
      git.text(['cat-file', '--buffer', '--batch-check=%(objectsize)'], {
        input: all.map(({ id }) => `${id}\n`).join(''),
      }),
      hasFilters(files) ? filteredAmong(git, paths) : [],
    ]);
    const stored = sizes.split('\n').map(Number);
    const filtered = new Set(filteredPaths.map(toRaw));
    let total = 0;
    const entries = [
      ...all.filter(({ name, size }, at) => !filtered.has(name) && stored[at] !== size),
      ...all
        .filter(({ name }) => filtered.has(name))
        .sort((a, b) => a.size - b.size)
        .filter(({ size }) => {
          total += size;
          return total <= MAX_FILTERED_BYTES;
        }),
    ];
    return { entries, version: digest(entries) };
  });
}
