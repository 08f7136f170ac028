import type { DisplacedRef } from '../../../shared/changes.ts';
import type { Run } from '../../../shared/run.ts';
import { type CheckoutFiles, openRefs } from '../git/checkout.ts';
import { compareSnapshots } from '../git/compare.ts';
import type { Difference } from '../git/diff.ts';
import { findDisplaced, pin, type Refs, readRefs } from '../git/displaced-refs.ts';
import { openForReading } from '../git/facts.ts';
import type { GitSession } from '../git/session.ts';
import { foldersWithin, readBefore, type Snapshot, takeSnapshot, versionOf } from '../git/snapshot.ts';
import type { Ledger } from '../worktrees/ledger.ts';
import type { Checkpoint } from './checkpoint-store.ts';
import type { Checkpoints, Site } from './checkpoints.ts';
import { type Changes, joinDifferences, type OtherRepositories } from './other-repositories.ts';

/** How long a checkpoint may hold up a turn. */
const START_MS = 10_000;
const TARGET_START_MS = 30_000;
export const LOOK_MS = 60_000;

interface Places {
  session: GitSession;
  /** The repository that holds the run's folder. */
  site: Site | null;
  others: OtherRepositories | null;
}

/** One turn of a writing run, from the checkpoint before it to the one after. */
export class OpenTurn {
  readonly turn: number;
  readonly #run: Run;
  readonly #places: Places;
  readonly #checkpoints: Checkpoints;
  readonly #ledger: Ledger;
  readonly #paths: string[];
  #before: Snapshot | undefined;
  #watched: Refs | undefined;

  constructor(run: Run, turn: number, places: Places, parts: { checkpoints: Checkpoints; ledger: Ledger }) {
    const { site } = places;
    this.turn = turn;
    this.#run = run;
    this.#places = places;
    this.#checkpoints = parts.checkpoints;
    this.#ledger = parts.ledger;
    this.#paths = site ? foldersWithin(site.checkout.root, [run.cwd, ...run.options.addDirs]) : [];
  }

  async begin(): Promise<void> {
    const { site, others } = this.#places;
    const limitMs = this.#run.target ? TARGET_START_MS : START_MS;
    await Promise.all([
      others?.begin(limitMs),
      site &&
        this.#checkpoints.withVerbatimFiles(site, limitMs, async (files) => {
          this.#before = this.#record(site, 'before', await this.#snapshot(files));
        }),
    ]);
  }

  /** Notes where the branches and the stash are, once the run works unasked. */
  async watchRefs(): Promise<void> {
    const { site } = this.#places;
    if (!site || this.#watched || this.#run.options.access.approvals === 'ask') return;
    this.#watched = await readRefs(openForReading(site.session, site.checkout));
  }

  /** What has moved or gone since `watchRefs`, with its commits kept. It is told once. */
  async takeDisplaced(): Promise<DisplacedRef[]> {
    const [{ site }, watched] = [this.#places, this.#watched];
    this.#watched = undefined;
    const pinned: DisplacedRef[] = [];
    if (!site || !watched) return pinned;
    const { session, checkout } = site;
    const displaced = await findDisplaced(openForReading(session, checkout), watched);
    if (displaced.length === 0) return pinned;
    const git = await openRefs(session, checkout);
    for (const each of displaced) pinned.push(await pin(git, this.#run.id, each));
    return pinned;
  }

  /** Brings the turn's changes up to date while it goes on. */
  look(): Promise<void> {
    return this.#look(false);
  }

  /** After a turn in which nothing of the run's can have written, the checkpoint is the one from before it. */
  async end(isUntouched = false): Promise<void> {
    try {
      await (isUntouched ? this.#repeatCheckpoint() : this.#look(true));
    } finally {
      // The record is whole by now, and what a lost target holds goes with its connection.
      await this.#places.session.close().catch(() => {});
    }
  }

  async #look(isEnd: boolean): Promise<void> {
    const { site } = this.#places;
    if (!site) return this.#derive(null);
    await this.#checkpoints.withVerbatimFiles(site, LOOK_MS, async (files) => {
      const [before, after] = [this.#before, await this.#snapshot(files)];
      if (isEnd) this.#record(site, 'after', after);
      // The changes of a run in a worktree are shown from the worktree's base instead.
      if (!before || this.#run.worktree) return;
      await this.#derive({
        from: versionOf(before),
        to: versionOf(after),
        problems: [...before.problems, ...after.problems],
        compare: () => compareSnapshots(files.git, before, after, this.#paths),
      });
    });
  }

  async #repeatCheckpoint(): Promise<void> {
    const [{ site }, before] = [this.#places, this.#before];
    if (site && before)
      await this.#checkpoints.withVerbatimFiles(site, LOOK_MS, async () => this.#record(site, 'after', before));
    if (this.#run.worktree) return;
    const version = before ? versionOf(before) : '';
    const nothing = async (): Promise<Difference> => ({ files: [], diffs: [], unlisted: 0 });
    await this.#ledger.record(this.#run, { turn: this.turn, from: version, tree: version }, [], nothing);
  }

  #snapshot(files: CheckoutFiles): Promise<Snapshot> {
    const fromDisk = readBefore(this.#before);
    // In a worktree, an ignored repository is a download of the agent's and not a part of the user's project.
    const inner = this.#run.worktree ? undefined : 'all';
    return takeSnapshot(files, { paths: this.#paths, maySkip: () => true, fromDisk, inner });
  }

  #record(site: Site, moment: Checkpoint['moment'], snapshot: Snapshot): Snapshot {
    const { read, ignored, ...kept } = snapshot;
    const noLongerIgnored = this.#before && [...new Set(this.#before.ignored).difference(new Set(ignored))];
    this.#checkpoints.record(site, {
      ...kept,
      noLongerIgnored,
      runId: this.#run.id,
      turn: this.turn,
      moment,
      paths: this.#paths,
    });
    return snapshot;
  }

  async #derive(own: Changes | null): Promise<void> {
    const all = [own ?? [], (await this.#places.others?.changes(LOOK_MS)) ?? []].flat();
    const state = {
      turn: this.turn,
      from: all.map(({ from }) => from).join('+'),
      tree: all.map(({ to }) => to).join('+'),
    };
    const compare = async (): Promise<Difference> =>
      joinDifferences(await Promise.all(all.map((each) => each.compare())));
    await this.#ledger.record(
      this.#run,
      state,
      all.flatMap(({ problems }) => problems),
      compare,
    );
  }
}
