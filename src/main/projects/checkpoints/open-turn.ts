import type { DisplacedRef } from '../../../shared/changes.ts';
import type { Run } from '../../../shared/run.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { type CheckoutFiles, openRefs } from '../git/checkout.ts';
import { compareSnapshots } from '../git/compare.ts';
import { findDisplaced, pin, type Refs, readRefs } from '../git/displaced-refs.ts';
import type { Git } from '../git/git.ts';
import { type Snapshot, takeSnapshot, versionOf } from '../git/snapshot.ts';
import type { Ledger } from '../worktrees/ledger.ts';
import type { Checkpoint } from './checkpoint-store.ts';
import type { Checkpoints, Site } from './checkpoints.ts';

/** How long a checkpoint may hold up a prompt. */
const START_MS = 10_000;
const TARGET_START_MS = 30_000;
export const LOOK_MS = 60_000;

/** One turn of a writing run, from the checkpoint before it to the one after. */
export class OpenTurn {
  readonly turn: number;
  readonly #run: Run;
  readonly #site: Site;
  readonly #checkpoints: Checkpoints;
  readonly #ledger: Ledger;
  readonly #paths: string[];
  #before: Snapshot | undefined;
  #watched: { git: Git; refs: Refs } | undefined;

  constructor(run: Run, turn: number, site: Site, parts: { checkpoints: Checkpoints; ledger: Ledger }) {
    const { root } = site.checkout;
    this.turn = turn;
    this.#run = run;
    this.#site = site;
    this.#checkpoints = parts.checkpoints;
    this.#ledger = parts.ledger;
    const folders = [run.cwd, ...run.options.addDirs].filter((folder) => isInside(folder, root));
    const { relative, sep } = pathStyle(root);
    const paths = folders.map((folder) => relative(root, folder).replaceAll(sep, '/'));
    this.#paths = paths.includes('') ? [] : paths;
  }

  async begin(): Promise<void> {
    await this.#checkpoints.withVerbatimFiles(
      this.#site,
      this.#run.target ? TARGET_START_MS : START_MS,
      async (files) => {
        this.#before = this.#record('before', await this.#snapshot(files));
      },
    );
  }

  /** Notes where the branches and the stash are, once the run works unasked. */
  async watchRefs(): Promise<void> {
    if (this.#watched || this.#run.options.access.approvals === 'ask') return;
    const git = await openRefs(this.#site.session, this.#site.checkout);
    this.#watched = { git, refs: await readRefs(git) };
  }

  /** What has moved or gone since `watchRefs`, with its commits kept. It is told once. */
  async takeDisplaced(): Promise<DisplacedRef[]> {
    const watched = this.#watched;
    this.#watched = undefined;
    const pinned: DisplacedRef[] = [];
    if (!watched) return pinned;
    for (const each of await findDisplaced(watched.git, watched.refs))
      pinned.push(await pin(watched.git, this.#run.id, each));
    return pinned;
  }

  /** Brings the turn's changes up to date while it goes on. */
  look(): Promise<void> {
    return this.#checkpoints.withVerbatimFiles(this.#site, LOOK_MS, async (files) =>
      this.#derive(files, await this.#snapshot(files)),
    );
  }

  async end(): Promise<void> {
    try {
      await this.#checkpoints.withVerbatimFiles(this.#site, LOOK_MS, async (files) =>
        this.#derive(files, this.#record('after', await this.#snapshot(files))),
      );
    } finally {
      // The record is whole by now, and what a lost target holds goes with its connection.
      await this.#site.session.close().catch(() => {});
    }
  }

  /** What was on the disk before is looked for there again, or to ignore a file would read as deleting it. */
  #snapshot(files: CheckoutFiles): Promise<Snapshot> {
    const fromDisk = this.#before && [...this.#before.read, ...this.#before.large.map(({ path }) => path)];
    // In a worktree, an ignored repository is a download of the agent's and not a part of the user's project.
    const inner = this.#run.worktree ? undefined : 'all';
    return takeSnapshot(files, { paths: this.#paths, maySkip: () => true, fromDisk, inner });
  }

  #record(moment: Checkpoint['moment'], snapshot: Snapshot): Snapshot {
    const { read, ignored, ...kept } = snapshot;
    const noLongerIgnored = this.#before && [...new Set(this.#before.ignored).difference(new Set(ignored))];
    this.#checkpoints.record(this.#site, {
      ...kept,
      noLongerIgnored,
      runId: this.#run.id,
      turn: this.turn,
      moment,
      paths: this.#paths,
    });
    return snapshot;
  }

  /** The changes of a run in a worktree are shown from the worktree's base instead. */
  async #derive({ git }: CheckoutFiles, after: Snapshot): Promise<void> {
    const before = this.#before;
    if (!before || this.#run.worktree) return;
    const state = { turn: this.turn, from: versionOf(before), tree: versionOf(after) };
    const problems = [...before.problems, ...after.problems];
    await this.#ledger.record(this.#run, state, problems, () => compareSnapshots(git, before, after, this.#paths));
  }
}
