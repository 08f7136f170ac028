import type { CheckpointSummary } from '../../../shared/changes.ts';
import type { Project } from '../../../shared/project.ts';
import { withDeadline } from '../../deadline.ts';
import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { logFailure } from '../../storage/logger.ts';
import { type CheckoutFiles, openFiles, openObjects } from '../git/checkout.ts';
import type { Checkout } from '../git/facts.ts';
import type { Git } from '../git/git.ts';
import { GitMemory } from '../git/memory.ts';
import { type GitSession, withGit } from '../git/session.ts';
import type { Checkpoint, CheckpointStore } from './checkpoint-store.ts';
import { Vault } from './vault.ts';

const MAX_AGE_MS = 30 * 24 * 3600_000;
const TIDY_MS = 3600_000;
/** A first copy of a large project is not worth holding up a quit for. The next start makes it again. */
const QUIT_PATIENCE_MS = 3000;

/** Where checkpoints are taken. */
export interface Site {
  project: Project;
  checkout: Checkout;
  session: GitSession;
}

/** Keeps checkpoints, within limits of age and size. */
export class Checkpoints {
  /** For every session that takes them. */
  readonly memory = new GitMemory();
  readonly #machine: Machine;
  readonly #store: CheckpointStore;
  readonly #folder: string;
  readonly #vaults = new Map<string, Vault>();
  readonly #quit = new AbortController();
  readonly #timer = setInterval(() => void this.tidy(), TIDY_MS).unref();
  #tidying: Promise<void> = Promise.resolve();

  /** `machine` is this computer. */
  constructor(machine: Machine, store: CheckpointStore) {
    this.#machine = machine;
    this.#store = store;
    this.#folder = pathStyle(machine.privateFolder).join(machine.privateFolder, 'checkpoints');
    for (const checkpoint of store.unsecured()) this.#secure(checkpoint);
    void this.tidy();
  }

  /** Opens a checkout such that what `work` writes goes to its project's vault. `limitMs` is for all of its Git. */
  withFiles<T>(
    { project, checkout, session }: Site,
    limitMs: number,
    work: (files: CheckoutFiles) => Promise<T>,
    { verbatim = false } = {},
  ): Promise<T> {
    const vault = project.target ? undefined : this.#vault(String(project.id));
    const open = async (): Promise<T> =>
      work(
        await openFiles(session, checkout, {
          objects: vault && { folder: vault.folder },
          signal: AbortSignal.timeout(limitMs),
          verbatim: verbatim && vault !== undefined,
        }),
      );
    return vault ? vault.use(open) : open();
  }

  /** The same, reading files byte for byte as checkpoints hold them. On a target, where none is restored, it does not. */
  withVerbatimFiles<T>(site: Site, limitMs: number, work: (files: CheckoutFiles) => Promise<T>): Promise<T> {
    return this.withFiles(site, limitMs, work, { verbatim: true });
  }

  /** Opens a checkpoint's vault alone, which needs neither its checkout nor its repository. */
  withObjects<T>({ projectId, tree }: Checkpoint, work: (git: Git) => Promise<T>): Promise<T> {
    const vault = this.#vault(String(projectId));
    return vault.use(() =>
      withGit(this.#machine, async (session) => work(await openObjects(session, vault.folder, tree))),
    );
  }

  /** Keeps the tree of an undo that is on record. Call it within the `withFiles` that wrote the tree. */
  keepTree(vault: string, tree: string, borrowed: string[]): Promise<void> {
    return this.#vault(vault).secure({ tree, borrowed });
  }

  /** Call it within the `withFiles` that took the snapshot. */
  record({ project, checkout }: Site, taken: Omit<Checkpoint, 'projectId' | 'vault' | 'root' | 'takenAt'>): void {
    const vault = project.target ? null : String(project.id);
    const checkpoint = { ...taken, projectId: project.id, vault, root: checkout.root, takenAt: Date.now() };
    this.#store.save(checkpoint);
    this.#secure(checkpoint);
  }

  async ofRun(id: number): Promise<CheckpointSummary[]> {
    return (await this.#settled(id)).map(({ turn, moment, projectId, takenAt, tree, large, vault }) => ({
      ...{ turn, moment, projectId, takenAt, tree },
      leftOut: large.map(({ path }) => path),
      restorable: this.#store.holds(vault, tree),
    }));
  }

  /** Those of a run that the data folder holds whole, oldest first. */
  async restorable(id: number): Promise<Checkpoint[]> {
    return (await this.#settled(id)).filter(({ vault, tree }) => this.#store.holds(vault, tree));
  }

  /** Applies the limits, and frees what deleted runs held. Never rejects. */
  tidy(): Promise<void> {
    this.#tidying = this.#tidying
      .then(async () => {
        this.#store.deleteOlderThan(Date.now() - MAX_AGE_MS);
        for (const folder of await this.#machine.files.glob(this.#folder, '*')) {
          await this.#vault(pathStyle(folder).basename(folder)).tidy().catch(this.#report);
        }
      })
      .catch(this.#report);
    return this.#tidying;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    const settled = Promise.all([this.#tidying, ...this.#vaults.values().map((vault) => vault.settled())]);
    await withDeadline<unknown>(settled, QUIT_PATIENCE_MS, () => this.#quit.abort());
    await settled;
  }

  async #settled(id: number): Promise<Checkpoint[]> {
    const checkpoints = this.#store.ofRun(id);
    await Promise.all(checkpoints.map(({ vault }) => vault && this.#vault(vault).settled()));
    return checkpoints;
  }

  /** A checkpoint that cannot be secured stays on record as not restorable. */
  #secure(checkpoint: Checkpoint): void {
    if (checkpoint.vault) this.#vault(checkpoint.vault).secure(checkpoint).catch(this.#report);
  }

  readonly #report = (error: unknown): void => {
    if (!this.#quit.signal.aborted) logFailure('Checkpoints could not be maintained')(error);
  };

  #vault(name: string): Vault {
    const parts = { machine: this.#machine, store: this.#store, memory: this.memory, signal: this.#quit.signal };
    const vault = this.#vaults.get(name) ?? new Vault(pathStyle(this.#folder).join(this.#folder, name), parts);
    this.#vaults.set(name, vault);
    return vault;
  }
}
