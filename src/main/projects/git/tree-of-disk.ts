import { hash } from 'node:crypto';
import type { FileEntry } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { CheckoutFiles } from './checkout.ts';
import { type RawPath, toText } from './status.ts';
import { digest, editTree, type TreeEdits } from './trees.ts';

/** Some disks give a file's time in steps this long, so a file that is any newer could change again unnoticed. */
const CLOCK_STEP_MS = 2000;
/** With more new files than this, to compare their content would save nothing. */
const MAX_COMPARED_FILES = 50;
const MAX_COMPARED_BYTES = 256 * 1024;

export interface DiskEdits extends Omit<TreeEdits, 'add'> {
  /** The files to take from the disk, as they were found there. */
  read: Map<RawPath, FileEntry | null>;
}

interface Written {
  tree: string;
  /** The files whose stamps were too new to rely on, and what they held. */
  fresh: RawPath[];
  content: string | null;
}

/** `start` with these edits. A session that remembers writes it again only if a file has changed. */
export async function treeOfDisk(
  files: CheckoutFiles,
  paths: string[],
  start: string | null,
  { read, ...others }: DiskEdits,
): Promise<string> {
  const { git, root, config, options } = files;
  const edits = { ...others, add: [...read.keys()] };
  // A tree can be used again only if its objects are in a folder that Belay keeps.
  if (!git.session.remembers || typeof options.objects !== 'object') return editTree(git, start, edits);

  async function contentOf(names: RawPath[]): Promise<string | null> {
    const isSmall = (name: RawPath): boolean => {
      const entry = read.get(name);
      return entry?.kind === 'file' && entry.size < MAX_COMPARED_BYTES;
    };
    if (names.length > MAX_COMPARED_FILES || !names.every(isSmall)) return null;
    const { machine } = git.session;
    const contents = await Promise.all(
      names.map((name) => machine.files.read(pathStyle(root).join(root, toText(name)), MAX_COMPARED_BYTES)),
    );
    const hashes = contents.flatMap((content) => (content ? hash('sha256', content) : []));
    return hashes.length === names.length ? hashes.join() : null;
  }
  const fresh = [...read].flatMap(([name, entry]) =>
    entry && entry.changedAt < Date.now() - CLOCK_STEP_MS ? [] : name,
  );
  const { tree } = await git.session.recall(
    JSON.stringify(['tree', root, paths, options.objects, options.verbatim]),
    async () => digest([start, config, edits, [...read.values()].map((entry) => entry?.stamp)]),
    async (): Promise<Written> => ({ fresh, content: await contentOf(fresh), tree: await editTree(git, start, edits) }),
    async (known) => known.content !== null && known.content === (await contentOf(known.fresh)),
  );
  return tree;
}
