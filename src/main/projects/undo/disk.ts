import { messageOf, toFailure } from '../../../shared/failure.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { DiskEdit, RawDisk, RawEntry } from '../../machines/raw-disk.ts';
import { type Change, MODES, readBlobs } from '../git/blobs.ts';
import type { CheckoutFiles } from '../git/checkout.ts';
import { type RawPath, toText } from '../git/status.ts';

/** Outermost first. */
function foldersAbove(name: RawPath): RawPath[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

/** The files of a checkout, each as it was when first looked at. No link is ever followed. */
export class Disk {
  readonly #files: CheckoutFiles;
  readonly #disk: RawDisk;
  readonly #seen = new Map<RawPath, Promise<RawEntry | null>>();
  readonly #listings = new Map<RawPath, Promise<RawPath[]>>();

  constructor(files: CheckoutFiles) {
    this.#files = files;
    this.#disk = files.git.session.machine.disk;
  }

  /** Those that are a file or a link. */
  async present(names: RawPath[]): Promise<RawPath[]> {
    const found = await Promise.all(names.map((name) => this.#look(name)));
    return names.filter((_, at) => found[at]?.kind === 'file' || found[at]?.kind === 'link');
  }

  /** The files that cannot be written, as something that stays is in their place or in that of a folder above them. */
  async blocked(changes: Change[]): Promise<RawPath[]> {
    const going = new Set(changes.filter(({ to }) => !to).map(({ name }) => name));
    const goes = async (name: RawPath): Promise<boolean> => {
      if ((await this.#look(name))?.kind !== 'folder') return going.has(name);
      const inside = await Promise.all((await this.#list(name)).map((each) => goes(`${name}/${each}`)));
      return inside.every(Boolean);
    };
    const blocked: RawPath[] = [];
    for (const { name } of changes.filter(({ from }) => !from)) {
      let isBlocked = (await this.#look(name)) !== null && !(await goes(name));
      for (const folder of foldersAbove(name)) {
        const entry = await this.#look(folder);
        isBlocked ||= entry !== null && entry.kind !== 'folder' && !going.has(folder);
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
    const { join } = pathStyle(root);
    const edit = await this.#disk.beginEdit(root);
    const aside = (name: string): string => join(edit.aside, name);
    try {
      for (const [at, { name, mode }] of written.entries()) {
        await this.#prepare(edit, aside(`new-${at}`), contents[at] ?? Buffer.alloc(0), mode, await this.#look(name));
      }
      for (const [at, { name, from }] of changes.entries()) {
        if (from) await this.#takeAway(edit, name, Buffer.from(aside(`old-${at}`)));
      }
      for (const [at, { name }] of written.entries()) await this.#place(edit, Buffer.from(aside(`new-${at}`)), name);
    } catch (error) {
      await edit.rollBack().catch((cause: unknown) => {
        const text =
          toFailure(cause).kind === 'network'
            ? `The connection to ${git.session.machine.target} was lost. The files there are put back as they were, within 30 s.`
            : `${messageOf(error)} Some files could not be put back, and are in ${edit.aside}.`;
        throw new Error(text, { cause });
      });
      throw new Error(`Nothing was changed. ${messageOf(error)}`);
    }
    await edit.commit().catch((cause: unknown) => {
      throw new Error(`Either all of the files were changed or none. Look at them. ${messageOf(cause)}`, { cause });
    });
    const emptied = new Set(changes.flatMap(({ name, to }) => (to ? [] : foldersAbove(name))));
    for (const folder of [...emptied].sort().reverse()) {
      if (!keep(join(root, toText(folder)))) await this.#disk.removeIfEmpty(this.#path(folder));
    }
  }

  /** A file keeps its permissions, of which Git knows only whether it can be run. */
  #prepare(edit: DiskEdit, path: string, content: Buffer, mode: string, old: RawEntry | null): Promise<void> {
    const { config } = this.#files;
    if (mode === MODES.link && !config.includes('core.symlinks\nfalse')) return edit.writeLink(path, content);
    const runs = mode === MODES.executable;
    if (old?.kind !== 'file') return edit.writeFile(path, content, runs ? 0o777 : 0o666, false);
    const kept = old.permissions;
    const ran = (kept & 0o100) !== 0;
    const isSame = ran === runs || config.includes('core.filemode\nfalse');
    return edit.writeFile(path, content, isSame ? kept : runs ? kept | ((kept & 0o444) >> 2) : kept & ~0o111, true);
  }

  async #takeAway(edit: DiskEdit, name: RawPath, to: Buffer): Promise<void> {
    await this.#checkFoldersAbove(name);
    await edit.move(this.#path(name), to);
    if ((await this.#disk.entryAt(to))?.stamp !== (await this.#look(name))?.stamp) {
      throw new Error(`${toText(name)} was edited just now. Try again.`);
    }
  }

  async #place(edit: DiskEdit, from: Buffer, name: RawPath): Promise<void> {
    await this.#checkFoldersAbove(name);
    for (const folder of foldersAbove(name)) {
      if (!(await this.#lookNow(folder))) await edit.makeFolder(this.#path(folder));
    }
    await this.#clear(edit, name);
    await edit.move(from, this.#path(name));
  }

  /** Removes empty folders from a file's place, and throws if anything else is there. */
  async #clear(edit: DiskEdit, name: RawPath): Promise<void> {
    const entry = await this.#lookNow(name);
    if (!entry) return;
    if (entry.kind !== 'folder') throw new Error(`${toText(name)} is in the way.`);
    for (const each of await this.#disk.list(this.#path(name))) await this.#clear(edit, `${name}/${each}`);
    await edit.removeFolder(this.#path(name));
  }

  async #checkFoldersAbove(name: RawPath): Promise<void> {
    for (const folder of foldersAbove(name)) {
      const entry = await this.#lookNow(folder);
      if (entry && entry.kind !== 'folder') throw new Error(`${toText(folder)} is in the way.`);
    }
  }

  /** Only a name that its folder lists counts, or where case is ignored a file renamed to `A` would also be `a`. */
  #look(name: RawPath): Promise<RawEntry | null> {
    const find = async (): Promise<RawEntry | null> => {
      const folder = foldersAbove(name).at(-1);
      if (folder !== undefined && (await this.#look(folder))?.kind !== 'folder') return null;
      const entry = await this.#lookNow(name);
      if (!entry) return null;
      const own = name.slice(name.lastIndexOf('/') + 1);
      const listed = await this.#list(folder ?? '');
      // macOS may list a name in another Unicode form than Git has.
      const isListed = listed.includes(own) || listed.some((each) => toText(each).normalize() === toText(own));
      return isListed ? entry : null;
    };
    const found = this.#seen.get(name) ?? find();
    this.#seen.set(name, found);
    return found;
  }

  #lookNow(name: RawPath): Promise<RawEntry | null> {
    return this.#disk.entryAt(this.#path(name));
  }

  #list(folder: RawPath): Promise<RawPath[]> {
    const listing = this.#listings.get(folder) ?? this.#disk.list(this.#path(folder));
    this.#listings.set(folder, listing);
    return listing;
  }

  #path(name: RawPath): Buffer {
    const { root } = this.#files;
    return Buffer.concat([Buffer.from(pathStyle(root).join(root, '/')), Buffer.from(name, 'latin1')]);
  }
}
