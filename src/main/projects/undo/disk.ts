import type { Stats } from 'node:fs';
import { chmod, lstat, mkdir, mkdtemp, readdir, rename, rm, rmdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../shared/failure.ts';
import { type Change, MODES, readBlobs } from '../git/blobs.ts';
import type { CheckoutFiles } from '../git/checkout.ts';
import { type RawPath, toText } from '../git/status.ts';

type Rollback = (() => Promise<unknown>)[];

/** Outermost first. */
function foldersAbove(name: RawPath): RawPath[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

function stampOf(stats: Stats | null): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mode} ${stats.mtimeMs}` : '';
}

/** The files of a checkout on this computer, each as it was when first looked at. No link is ever followed. */
export class Disk {
  readonly #files: CheckoutFiles;
  readonly #seen = new Map<RawPath, Promise<Stats | null>>();
  readonly #listings = new Map<RawPath, Promise<RawPath[]>>();

  constructor(files: CheckoutFiles) {
    this.#files = files;
  }

  /** Those that are a file or a link. */
  async present(names: RawPath[]): Promise<RawPath[]> {
    const found = await Promise.all(names.map((name) => this.#look(name)));
    return names.filter((_, at) => found[at]?.isFile() || found[at]?.isSymbolicLink());
  }

  /** The files that cannot be written, as something that stays is in their place or in that of a folder above them. */
  async blocked(changes: Change[]): Promise<RawPath[]> {
    const going = new Set(changes.filter(({ to }) => !to).map(({ name }) => name));
    const goes = async (name: RawPath): Promise<boolean> => {
      if (!(await this.#look(name))?.isDirectory()) return going.has(name);
      const inside = await Promise.all((await this.#list(name)).map((each) => goes(`${name}/${each}`)));
      return inside.every(Boolean);
    };
    const blocked: RawPath[] = [];
    for (const { name } of changes.filter(({ from }) => !from)) {
      let isBlocked = (await this.#look(name)) !== null && !(await goes(name));
      for (const folder of foldersAbove(name)) {
        const stats = await this.#look(folder);
        isBlocked ||= stats !== null && !stats.isDirectory() && !going.has(folder);
      }
      if (isBlocked) blocked.push(name);
    }
    return blocked;
  }

  /**
   * Makes all the changes, or throws and makes none. New content is written aside first, and then files only change
   * places, which a full disk cannot stop halfway. Folders left empty go, except those in `keep`.
   */
  async write(changes: Change[], keep: (folder: string) => boolean): Promise<void> {
    const { git, root } = this.#files;
    const written = changes.flatMap(({ name, to }) => (to ? { name, ...to } : []));
    const ids = written.map(({ id }) => id);
    const contents = await readBlobs(git, ids);
    const aside = await mkdtemp(join(root, '.belay-undo-'));
    const rollback: Rollback = [];
    try {
      for (const [at, { name, mode }] of written.entries()) {
        await this.#prepare(join(aside, `new-${at}`), contents[at] ?? Buffer.alloc(0), mode, await this.#look(name));
      }
      for (const [at, { name, from }] of changes.entries()) {
        if (from) await this.#takeAway(name, join(aside, `old-${at}`), rollback);
      }
      for (const [at, { name }] of written.entries()) await this.#place(join(aside, `new-${at}`), name, rollback);
    } catch (error) {
      for (const step of rollback.reverse()) {
        await step().catch((cause: unknown) => {
          throw new Error(`${messageOf(error)} Some files could not be put back, and are in ${aside}.`, { cause });
        });
      }
      await rm(aside, { recursive: true, force: true });
      throw new Error(`Nothing was changed. ${messageOf(error)}`);
    }
    // The changes are made, whatever becomes of the leftovers.
    await rm(aside, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
    const emptied = new Set(changes.flatMap(({ name, to }) => (to ? [] : foldersAbove(name))));
    for (const folder of [...emptied].sort().reverse()) {
      if (!keep(join(root, toText(folder)))) await rmdir(this.#path(folder)).catch(() => {});
    }
  }

  /** A file keeps its permissions, of which Git knows only whether it can be run. */
  async #prepare(path: string, content: Buffer, mode: string, old: Stats | null): Promise<void> {
    if (mode === MODES.link && !this.#files.config.includes('core.symlinks\nfalse')) return symlink(content, path);
    const runs = mode === MODES.executable;
    await writeFile(path, content, { mode: old?.isFile() ? 0o600 : runs ? 0o777 : 0o666 });
    if (!old?.isFile()) return;
    const kept = old.mode & 0o777;
    const ran = (kept & 0o100) !== 0;
    const isSame = ran === runs || this.#files.config.includes('core.filemode\nfalse');
    await chmod(path, isSame ? kept : runs ? kept | ((kept & 0o444) >> 2) : kept & ~0o111);
  }

  async #takeAway(name: RawPath, to: string, rollback: Rollback): Promise<void> {
    await this.#checkFoldersAbove(name);
    await rename(this.#path(name), to);
    rollback.push(() => rename(to, this.#path(name)));
    if (stampOf(await lstat(to)) !== stampOf(await this.#look(name))) {
      throw new Error(`${toText(name)} was edited just now. Try again.`);
    }
  }

  async #place(from: string, name: RawPath, rollback: Rollback): Promise<void> {
    await this.#checkFoldersAbove(name);
    for (const folder of foldersAbove(name)) {
      if (await this.#lookNow(folder)) continue;
      await mkdir(this.#path(folder));
      rollback.push(() => rmdir(this.#path(folder)));
    }
    await this.#clear(name, rollback);
    await rename(from, this.#path(name));
    rollback.push(() => rename(this.#path(name), from));
  }

  /** Removes empty folders from a file's place, and throws if anything else is there. */
  async #clear(name: RawPath, rollback: Rollback): Promise<void> {
    const stats = await this.#lookNow(name);
    if (!stats) return;
    if (!stats.isDirectory()) throw new Error(`${toText(name)} is in the way.`);
    for (const each of await readdir(this.#path(name), 'latin1')) await this.#clear(`${name}/${each}`, rollback);
    await rmdir(this.#path(name));
    rollback.push(() => mkdir(this.#path(name)));
  }

  async #checkFoldersAbove(name: RawPath): Promise<void> {
    for (const folder of foldersAbove(name)) {
      if ((await this.#lookNow(folder))?.isDirectory() === false) throw new Error(`${toText(folder)} is in the way.`);
    }
  }

  /** Only a name that its folder lists counts, or where case is ignored a file renamed to `A` would also be `a`. */
  #look(name: RawPath): Promise<Stats | null> {
    const find = async (): Promise<Stats | null> => {
      const folder = foldersAbove(name).at(-1);
      if (folder !== undefined && !(await this.#look(folder))?.isDirectory()) return null;
      const stats = await this.#lookNow(name);
      if (!stats) return null;
      const own = name.slice(name.lastIndexOf('/') + 1);
      const listed = await this.#list(folder ?? '');
      // macOS may list a name in another Unicode form than Git has.
      const isListed = listed.includes(own) || listed.some((each) => toText(each).normalize() === toText(own));
      return isListed ? stats : null;
    };
    const found = this.#seen.get(name) ?? find();
    this.#seen.set(name, found);
    return found;
  }

  #lookNow(name: RawPath): Promise<Stats | null> {
    return lstat(this.#path(name)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return null;
      throw error;
    });
  }

  #list(folder: RawPath): Promise<RawPath[]> {
    const listing = this.#listings.get(folder) ?? readdir(this.#path(folder), 'latin1');
    this.#listings.set(folder, listing);
    return listing;
  }

  #path(name: RawPath): Buffer {
    return Buffer.concat([Buffer.from(join(this.#files.root, '/')), Buffer.from(name, 'latin1')]);
  }
}
