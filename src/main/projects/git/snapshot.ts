import { messageOf } from '../../../shared/failure.ts';
import type { FileEntry } from '../../machines/machine.ts';
import { isInside, lineage, pathStyle } from '../../machines/paths/folders.ts';
import { type CheckoutFiles, findCheckout, openFiles } from './checkout.ts';
import { type RawPath, rawFields, readBlindSpots, readStatus, toRaw, toText } from './status.ts';
import { treeOfDisk } from './tree-of-disk.ts';
import { digest, emptyIndex } from './trees.ts';
import { verbatimHead } from './verbatim.ts';

export const LARGE_FILE_BYTES = 8 * 1024 * 1024;

/** A file that differs from `HEAD` and was too large to read. The tree has `HEAD`'s version of it, if any. */
export interface LargeFile {
  path: string;
  /** Changes with the file. */
  stamp: string;
  tracked: boolean;
}

/** The files on disk as a git tree. Paths are from the top of the checkout, with forward slashes. */
export interface Snapshot {
  head: string | null;
  /** Holds the files of inner repositories like any others. */
  tree: string;
  /** The files that were taken from the disk, and not from `HEAD`. */
  read: string[];
  large: LargeFile[];
  /** What Git ignores, and `tree` therefore lacks. A folder ends in a slash. */
  ignored: string[];
  /** Submodules and other repositories in the checkout that hold a file, outer ones first. */
  inner: string[];
  /** The folders of objects that `tree` draws on. */
  borrowed: string[];
  /** Why an inner repository is missing from `tree`. */
  problems: string[];
}

export interface SnapshotOptions {
  /** Outside these nothing is read. By default, the whole checkout. */
  paths?: string[];
  /** Whether a large file may be left unread. By default none may. */
  maySkip?(path: string): boolean;
  /** Taken from the disk even if Git holds them to be unchanged, or ignores them. */
  fromDisk?: string[];
  /** Which inner repositories are read. By default, those that the outer one does not ignore. */
  inner?: 'none' | 'all';
}

type Part = Snapshot & { path: string };

/** Only files that differ from `HEAD` are read, and with a session that remembers, only when one has changed. */
export async function takeSnapshot(files: CheckoutFiles, options: SnapshotOptions = {}): Promise<Snapshot> {
  const { git, head } = files;
  const { paths = [], maySkip, fromDisk = [], inner } = options;
  const isWanted = (path: RawPath): boolean => paths.length === 0 || paths.some((each) => overlaps(toRaw(each), path));
  const [status, spots] = await Promise.all([readStatus(git, paths), readBlindSpots(files)]);
  const ignored = inner === 'all' ? await repositoriesAmong(files, status.ignored) : [];
  const repositories = new Set([...spots.submodules, ...status.repositories, ...ignored]);
  const candidates = inner === 'none' ? [] : [...repositories].filter(isWanted);
  const { parts, problems, hollow, loose } = await readInner(files, candidates, options);

  const { tree: headTree, missed } = files.options.verbatim
    ? await verbatimHead(files, new Set([...status.present, ...status.gone]))
    : { tree: files.headTree, missed: [] };
  const listed = new Set([...status.present, ...loose]);
  // Git adds nothing from inside another repository, or from a folder that has become a link.
  const barriers = new Set([...listed, ...parts.map(({ path }) => toRaw(path))]);
  const isReachable = (name: RawPath): boolean =>
    !lineage(name)
      .slice(1)
      .some((folder) => barriers.has(folder));
  const unseen = [...[...spots.unwatched, ...missed].filter(isWanted), ...fromDisk.map(toRaw)].filter(isReachable);
  const names = [...new Set([...listed, ...unseen])];
  const entries = await entriesOf(files, names);
  const read = new Map<RawPath, FileEntry | null>();
  const large: LargeFile[] = [];
  for (const [at, name] of names.entries()) {
    const [entry = null, path] = [entries[at], toText(name)];
    if (!listed.has(name) && (!entry || entry.kind === 'folder')) continue;
    if (parts.some((part) => part.path === path)) continue;
    if (status.added.has(name) && isPlaceholder(entry)) continue;
    if (entry && entry.size > LARGE_FILE_BYTES && maySkip?.(path)) {
      large.push({ path, stamp: entry.stamp, tracked: !status.added.has(name) && !loose.includes(name) });
    } else read.set(name, entry);
  }

  const borrowed = [...new Set([files.objectsFolder, ...parts.flatMap((part) => part.borrowed)])];
  const graft = parts.map(({ path, tree }) => ({ path, tree }));
  const edits = { remove: [...status.gone, ...hollow], read, graft };
  const tree = await treeOfDisk({ ...files, git: git.borrowing(borrowed) }, paths, headTree, edits);
  const under = ({ path }: Part, names: string[]): string[] => names.map((name) => `${path}/${name}`);
  return {
    head,
    tree,
    read: [...read.keys().map(toText), ...parts.flatMap((part) => under(part, part.read))],
    large: [
      ...large,
      ...parts.flatMap((part) => part.large.map((file) => ({ ...file, path: `${part.path}/${file.path}` }))),
    ],
    ignored: [...status.ignored.map(toText), ...parts.flatMap((part) => under(part, part.ignored))],
    inner: [...hollow.map(toText), ...parts.flatMap((part) => [part.path, ...under(part, part.inner)])],
    borrowed,
    problems: [...problems, ...parts.flatMap((part) => part.problems)],
  };
}

/** Those of a run's folders that lie in a checkout, as `paths`. */
export function foldersWithin(root: string, folders: string[]): string[] {
  const { relative, sep } = pathStyle(root);
  const inside = folders.filter((folder) => isInside(folder, root));
  const paths = inside.map((folder) => relative(root, folder).replaceAll(sep, '/'));
  return paths.includes('') ? [] : paths;
}

/** For `fromDisk`. What was on the disk before is looked for there again, or to ignore a file would read as deleting it. */
export function readBefore(before: Snapshot | undefined): string[] | undefined {
  return before && [...before.read, ...before.large.map(({ path }) => path)];
}

/** Whether it is an empty, read-only file, such as Linux's sandbox puts at each protected path that does not exist. */
function isPlaceholder(entry: FileEntry | null): boolean {
  return entry?.kind === 'file' && entry.size === 0 && entry.isReadOnly;
}

/** Tells two states of the files apart, large ones included. */
export function versionOf({ tree, large }: Snapshot): string {
  return large.length === 0 ? tree : `${tree}+${digest(large)}`;
}

interface Inner {
  parts: Part[];
  problems: string[];
  /** Submodules that are not checked out, but into whose folders files were written, and those files. */
  hollow: RawPath[];
  loose: RawPath[];
}

/** Each repository is opened as the outer one was, so none of them starts a program either. */
async function readInner(
  outer: CheckoutFiles,
  candidates: RawPath[],
  { maySkip, fromDisk, inner }: SnapshotOptions,
): Promise<Inner> {
  const { git, root, format, options } = outer;
  const entries = await entriesOf(outer, candidates);
  const folders = candidates.filter((_, at) => entries[at]?.kind === 'folder');
  const problems: string[] = [];
  const empty: RawPath[] = [];
  async function readOne(name: RawPath): Promise<Part[]> {
    const path = toText(name);
    const folder = pathStyle(root).join(root, path);
    try {
      const checkout = await findCheckout(git.session, folder);
      if (checkout?.root !== folder) {
        empty.push(name);
        return [];
      }
      const files = await openFiles(git.session, checkout, options);
      if (files.format !== format) throw new Error(`It uses ${files.format}, and the repository around it ${format}.`);
      const inside = fromDisk?.flatMap((each) => (each.startsWith(`${path}/`) ? each.slice(path.length + 1) : []));
      return [
        {
          path,
          ...(await takeSnapshot(files, {
            maySkip: (each) => !!maySkip?.(`${path}/${each}`),
            fromDisk: inside,
            inner,
          })),
        },
      ];
    } catch (error) {
      options.signal?.throwIfAborted();
      problems.push(`Changes in ${path} could not be read. ${messageOf(error)}`);
      return [];
    }
  }
  const parts = (await Promise.all(folders.map(readOne))).flat();
  if (empty.length === 0) return { parts, problems, hollow: [], loose: [] };

  // Git looks into a submodule's folder only if the index does not say that it is one.
  const list = ['ls-files', '--others', '--exclude-standard', '-z', '--', ...empty.map(toText)];
  const found = await rawFields(git, list, { env: await emptyIndex(git) });
  const hollow = folders.filter((name) => found.some((path) => path.startsWith(`${name}/`)));
  return { parts, problems, hollow, loose: found.filter((path) => !path.endsWith('/')) };
}

async function repositoriesAmong(files: CheckoutFiles, ignored: RawPath[]): Promise<RawPath[]> {
  const folders = ignored.flatMap((name) => (name.endsWith('/') ? name.slice(0, -1) : []));
  const entries = await entriesOf(
    files,
    folders.map((folder) => `${folder}/.git`),
  );
  return folders.filter((_, at) => entries[at]);
}

async function entriesOf({ git, root }: CheckoutFiles, paths: RawPath[]): Promise<(FileEntry | null)[]> {
  if (paths.length === 0) return [];
  return git.session.machine.files.entriesAt(paths.map((path) => pathStyle(root).join(root, toText(path))));
}

function overlaps(a: string, b: string): boolean {
  return a === '.' || `${a}/`.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}
