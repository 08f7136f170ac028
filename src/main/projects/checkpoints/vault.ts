import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { openObjects } from '../git/checkout.ts';
import type { GitMemory } from '../git/memory.ts';
import { withGit } from '../git/session.ts';
import type { Checkpoint, CheckpointStore } from './checkpoint-store.ts';

const MAX_VAULT_BYTES = 2 * 1024 ** 3;
/** Each new tree adds a pack, and Git reads the index of every one. */
const MAX_PACKS = 50;
/** What these recent trees hold is not copied again. Several, as a project's runs work on different branches. */
const TREES_TO_BUILD_ON = 3;
// A partial clone lacks the files outside its sparse checkout.
const PACK = ['pack-objects', '--revs', '--quiet', '--non-empty', '--window=0', '--missing=allow-any'];

export interface VaultParts {
  store: CheckpointStore;
  memory: GitMemory;
  /** Aborts when Belay quits. */
  signal: AbortSignal;
}

/**
 * The Git objects of one project's checkpoints, on the project's machine. A snapshot writes only its new objects here and
 * borrows the rest. Those are copied afterwards, off the turn's path, so that `git gc` in the project takes nothing.
 */
export class Vault {
  readonly name: string;
  readonly folder: string;
  /** A target's is replaced when it is connected to again. */
  machine: Machine;
  readonly #packs: string;
  readonly #parts: VaultParts;
  readonly #users = new Set<Promise<unknown>>();
  #sweeping: Promise<unknown> = Promise.resolve();
  #copying: Promise<unknown> = Promise.resolve();

  constructor(machine: Machine, folder: string, parts: VaultParts) {
    const { basename, join } = pathStyle(folder);
    this.name = basename(folder);
    this.machine = machine;
    this.folder = folder;
    this.#packs = join(folder, 'pack');
    this.#parts = parts;
  }

  /** Nothing is deleted from the vault while `work` goes on. It must not call `use` and wait for that. */
  use<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#sweeping.then(() => this.#make()).then(work);
    this.#users.add(done);
    return done.finally(() => this.#users.delete(done));
  }

  /** Copies in whatever the tree still borrows. Call it within the `use` that wrote the tree. */
  secure({ tree, borrowed }: Pick<Checkpoint, 'tree' | 'borrowed'>): Promise<void> {
    const { store } = this.#parts;
    const done = this.#copying.then(async () => {
      if (store.holds(this.name, tree)) return;
      await this.#pack([tree], store.heldTrees(this.name, TREES_TO_BUILD_ON), borrowed);
      store.noteHeld(this.name, tree);
    });
    this.#copying = done.catch(() => {});
    return done;
  }

  /** Deletes what no checkpoint needs, and the oldest checkpoints for as long as the vault is too large. */
  async tidy(): Promise<void> {
    const { store } = this.#parts;
    await this.#copying;
    const hasWaste = store.releaseUnused(this.name) || store.heldTrees(this.name, 1).length === 0;
    if (hasWaste || (await this.#packSizes()).length > MAX_PACKS) await this.#repack();
    const isTooLarge = async (): Promise<boolean> =>
      (await this.#packSizes()).reduce((a, b) => a + b, 0) > MAX_VAULT_BYTES;
    while ((await isTooLarge()) && store.deleteOlderHalf(this.name)) {
      store.releaseUnused(this.name);
      await this.#repack();
    }
  }

  async settled(): Promise<void> {
    await this.#copying;
  }

  async #make(): Promise<void> {
    const { machine } = this;
    const { store, memory } = this.#parts;
    if (await machine.files.kindOf(this.#packs)) return;
    // It may have been deleted by hand.
    if (store.releaseAll(this.name)) memory.clear();
    await machine.files.makeFolder(this.#packs);
  }

  /** Turns wait only for the last step, which takes in what was added during the long first one. */
  async #repack(): Promise<void> {
    const { machine } = this;
    const { store, memory } = this.#parts;
    const { basename } = pathStyle(this.folder);
    const first = store.heldTrees(this.name);
    const bulk = await this.#pack(first, []);
    const sweep = Promise.allSettled(this.#users).then(async () => {
      await this.#copying;
      memory.clear();
      const held = store.heldTrees(this.name);
      if (held.length === 0) return machine.files.remove(this.folder);
      const added = [...new Set(held).difference(new Set(first))];
      const kept = [...bulk, ...(await this.#pack(added, first))];
      const [packs, loose] = await Promise.all([this.#packs, this.folder].map((each) => machine.files.glob(each, '*')));
      const waste = [...(packs ?? []), ...(loose ?? [])].filter(
        (path) => path !== this.#packs && !kept.some((hash) => basename(path).includes(hash)),
      );
      for (const path of waste) await machine.files.remove(path);
    });
    this.#sweeping = sweep.catch(() => {});
    await sweep;
  }

  /** Packs the objects of `trees` that are not in `known`, and returns the hashes that name the new packs. */
  async #pack(trees: string[], known: string[], borrowed: string[] = []): Promise<string[]> {
    const [tree] = trees;
    if (!tree) return [];
    const { signal } = this.#parts;
    const input = [...trees, ...known.map((each) => `^${each}`), ''].join('\n');
    return withGit(this.machine, async (session) => {
      const git = (await openObjects(session, this.folder, tree, signal)).borrowing(borrowed);
      const hashes = await git.text([...PACK, pathStyle(this.#packs).join(this.#packs, 'pack')], { input });
      return hashes.split('\n').filter(Boolean);
    });
  }

  async #packSizes(): Promise<number[]> {
    const { files } = this.machine;
    const entries = await files.entriesAt(await files.glob(this.#packs, '*.pack'));
    return entries.map((entry) => entry?.size ?? 0);
  }
}
