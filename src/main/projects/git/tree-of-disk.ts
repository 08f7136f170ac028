import { hash } from 'node:crypto';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileEntry, Machine } from '../../machines/machine.ts';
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
    const versions = await Promise.all(names.map((name) => versionAt(git.session.machine, join(root, toText(name)))));
    return versions.includes(null) ? null : versions.join();
  }
  const fresh = [...read].flatMap(([name, entry]) =>
    entry && entry.changedAt < Date.now() - CLOCK_STEP_MS ? [] : name,
  );
  async function write(): Promise<Written> {
    const content = await contentOf(fresh);
    const tree = await editTree(git, start, edits);
    // Of a file that changed meanwhile, it is not known which version Git read.
    return { tree, fresh, content: content === (await contentOf(fresh)) ? content : null };
  }
  const { tree } = await git.session.recall(
    JSON.stringify(['tree', root, paths, options.objects, options.verbatim]),
    async () => digest([start, config, edits, [...read.values()].map((entry) => entry?.stamp)]),
    write,
    async (known) => known.content !== null && known.content === (await contentOf(known.fresh)),
  );
  return tree;
}

/** For a file of this computer. */
async function versionAt({ files }: Machine, path: string): Promise<string | null> {
  const [entry, content] = await Promise.all([lstat(path).catch(() => null), files.read(path, MAX_COMPARED_BYTES)]);
  return entry && content ? `${entry.mode} ${hash('sha256', content)}` : null;
}
