import type { CheckpointSummary } from '../../../shared/changes.ts';
import { toFailure } from '../../../shared/failure.ts';
import type { Project } from '../../../shared/project.ts';
import { withDeadline } from '../../deadline.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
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
  readonly #machines: Machines;
  readonly #store: CheckpointStore;
  readonly #vaults = new Map<string, Vault>();
  readonly #quit = new AbortController();
  readonly #timer = setInterval(() => void this.tidy(), TIDY_MS).unref();
  #tidying: Promise<void> = Promise.resolve();

  constructor(machines: Machines, store: CheckpointStore) {
    this.#machines = machines;
    this.#store = store;
    this.#takeUp(machines.local);
    machines.onConnect((machine) => this.#takeUp(machine));
  }

  /** Opens a checkout such that what `work` writes goes to its project's vault. `limitMs` is for all of its Git. */
  withFiles<T>(
    { project, checkout, session }: Site,
    limitMs: number,
    work: (files: CheckoutFiles) => Promise<T>,
    { verbatim = false } = {},
  ): Promise<T> {
    const vault = this.#vault(session.machine, String(project.id));
    const objects = { folder: vault.folder };
    return vault.use(async () =>
      work(await openFiles(session, checkout, { objects, signal: AbortSignal.timeout(limitMs), verbatim })),
    );
  }

  /** The same, reading files byte for byte as checkpoints hold them. */
  withVerbatimFiles<T>(site: Site, limitMs: number, work: (files: CheckoutFiles) => Promise<T>): Promise<T> {
    return this.withFiles(site, limitMs, work, { verbatim: true });
  }

  /** Opens a checkpoint's vault alone, which needs neither its checkout nor its repository. */
  async withObjects<T>({ vault: name, target, tree }: Checkpoint, work: (git: Git) => Promise<T>): Promise<T> {
    const machine = await this.#machines.get(target);
    const vault = this.#vault(machine, name);
    return vault.use(() => withGit(machine, async (session) => work(await openObjects(session, vault.folder, tree))));
  }

  /** Keeps the tree of an undo that is on record. Call it within the `withFiles` that wrote the tree. */
  keepTree(machine: Machine, vault: string, tree: string, borrowed: string[]): Promise<void> {
    return this.#vault(machine, vault).secure({ tree, borrowed });
  }

  /** Call it within the `withFiles` that took the snapshot. */
  record(
    { project, checkout, session }: Site,
    taken: Omit<Checkpoint, 'projectId' | 'vault' | 'root' | 'takenAt'>,
  ): void {
    const { id, target } = project;
    const checkpoint = { ...taken, projectId: id, target, vault: String(id), root: checkout.root, takenAt: Date.now() };
    this.#store.save(checkpoint);
    this.#secure(session.machine, checkpoint);
  }

  async ofRun(id: number): Promise<CheckpointSummary[]> {
    return (await this.#settled(id)).map(({ turn, moment, projectId, takenAt, tree, large, vault }) => ({
      ...{ turn, moment, projectId, takenAt, tree },
      leftOut: large.map(({ path }) => path),
      restorable: this.#store.holds(vault, tree),
    }));
  }

  /** Those of a run that their vault holds whole, oldest first. */
  async restorable(id: number): Promise<Checkpoint[]> {
    return (await this.#settled(id)).filter(({ vault, tree }) => this.#store.holds(vault, tree));
  }

  /** Applies the limits on one machine, and frees what deleted runs held there. Never rejects. */
  tidy(machine: Machine = this.#machines.local): Promise<void> {
    this.#tidying = this.#tidying
      .then(async () => {
        this.#store.deleteOlderThan(Date.now() - MAX_AGE_MS);
        for (const folder of await machine.files.glob(vaultsFolder(machine), '*')) {
          await this.#vault(machine, pathStyle(folder).basename(folder)).tidy().catch(this.#report);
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
    await Promise.all(checkpoints.map(({ vault }) => this.#vaults.get(vault)?.settled()));
    return checkpoints;
  }

  /** Finishes what a quit or a lost connection cut short. */
  #takeUp(machine: Machine): void {
    for (const each of this.#store.unsecured()) if (each.target === machine.target) this.#secure(machine, each);
    void this.tidy(machine);
  }

  /** A checkpoint that cannot be secured stays on record as not restorable. */
  #secure(machine: Machine, checkpoint: Checkpoint): void {
    this.#vault(machine, checkpoint.vault).secure(checkpoint).catch(this.#report);
  }

  readonly #report = (error: unknown): void => {
    // What a lost connection cut short is done on the next.
    if (this.#quit.signal.aborted || toFailure(error).kind === 'network') return;
    logFailure('Checkpoints could not be maintained')(error);
  };

  #vault(machine: Machine, name: string): Vault {
    const folder = pathStyle(machine.keptFolder).join(vaultsFolder(machine), name);
    const parts = { store: this.#store, memory: this.memory, signal: this.#quit.signal };
    const known = this.#vaults.get(name);
    const vault = known?.folder === folder ? known : new Vault(machine, folder, parts);
    vault.machine = machine;
    this.#vaults.set(name, vault);
    return vault;
  }
}

function vaultsFolder({ keptFolder }: Machine): string {
  return pathStyle(keptFolder).join(keptFolder, 'checkpoints');
}
