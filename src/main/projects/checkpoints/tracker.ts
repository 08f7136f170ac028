import type { ChangedFile, Worktree } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import { isResting, type Run, type RunSummary } from '../../../shared/run.ts';
import { withDeadline } from '../../deadline.ts';
import type { Machines } from '../../machines/machines.ts';
import { isInside, overlap, pathStyle } from '../../machines/paths/folders.ts';
import { type Checkout, findCheckout, openFiles } from '../git/checkout.ts';
import { diffTrees } from '../git/diff.ts';
import { GitSession, withGit } from '../git/session.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import type { Ledger } from '../worktrees/ledger.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';
import { fateOf } from '../worktrees/placement.ts';
import { subjectOf } from './change-store.ts';

/** How long a snapshot may hold up a prompt. */
const START_MS = 10_000;
const TARGET_START_MS = 30_000;
const LOOK_MS = 60_000;
const CATCH_UP_MS = 10_000;
const WORKTREE_POLL_MS = 3000;
/** A long command writes files without a word, so a quiet run is looked at too, but less often. */
const QUIET_POLLS = 5;
const UNFINISHED = 'Belay stopped during this turn, so files that it changed may be missing here. See "git status".';

type Place = Pick<RunSummary, 'cwd' | 'target'>;

/** How a folder stood when a turn began in it. */
interface Start {
  turn: number;
  checkout: Checkout;
  /** The run's folders, since another run may be writing elsewhere in the repository. */
  paths: string[];
  /** Holds the objects of `tree`. */
  session: GitSession;
  tree: string;
}

/** Works out what writing runs change: in a worktree since its base, and elsewhere turn by turn. */
export class ChangeTracker {
  readonly #machines: Machines;
  readonly #ledger: Ledger;
  readonly #starts = new Map<number, Start>();
  readonly #polls = new Map<number, NodeJS.Timeout>();
  /** By subject: the last of the tasks that are under way, which run in order. */
  readonly #busy = new Map<string, Place & { done: Promise<void> }>();
  readonly #waitingLooks = new Map<string, Promise<void>>();

  constructor(machines: Machines, ledger: Ledger) {
    this.#machines = machines;
    this.#ledger = ledger;
  }

  /** The agent may start writing once this resolves. Never rejects. */
  async turnBegins(run: Run): Promise<void> {
    if (run.options.access.sandbox === 'read-only') return;
    const earlier = this.settledIn(run);
    if (run.worktree) {
      this.#poll(run);
      return earlier;
    }
    const turn = run.progress.turns;
    return this.#enqueue(run, turn, () => earlier.then(() => this.#noteStart(run, turn)));
  }

  turnEnded(run: Run): void {
    clearInterval(this.#polls.get(run.id));
    if (this.#polls.delete(run.id)) void this.refresh(run);
    else if (!run.worktree) void this.#enqueue(run, run.progress.turns, () => this.#freeze(run));
  }

  /** Looks at the disk again, unless the run's changes are frozen. */
  refresh(run: RunSummary): Promise<void> {
    const { worktree } = run;
    if (worktree) return this.#lookOnce(run, 0, () => this.#lookAtWorktree(run, worktree));
    return this.#lookOnce(run, run.progress.turns, async () => {
      const start = this.#starts.get(run.id);
      if (!start) return;
      await this.#lookAtTurn(run, start);
      this.#ledger.note(run, start.turn, UNFINISHED);
    });
  }

  /** All that a run has changed up to now, oldest turn first. */
  async changedFiles(run: RunSummary): Promise<ChangedFile[]> {
    await this.refresh(run);
    return this.#ledger.review(run).sets.flatMap(({ files }) => files);
  }

  /** The turn whose record is still to be completed. */
  openTurn(id: number): number | undefined {
    return this.#starts.get(id)?.turn;
  }

  /** Waits for the record of a run's last turn, but not long for a silent target. `false` if it is still to come. */
  async catchUp(run: RunSummary): Promise<boolean> {
    const task = isResting(run.status) ? this.#busy.get(subjectOf(run)) : undefined;
    return (
      !task ||
      withDeadline(
        task.done.then(() => true),
        CATCH_UP_MS,
        () => false,
      )
    );
  }

  async settledIn({ cwd, target }: Place): Promise<void> {
    const tasks = [...this.#busy.values()].filter((task) => task.target === target && overlap(task.cwd, cwd));
    await Promise.all(tasks.map(({ done }) => done));
  }

  async allSettled(): Promise<void> {
    await Promise.all([...this.#busy.values()].map(({ done }) => done));
  }

  async #noteStart(run: Run, turn: number): Promise<void> {
    const session = new GitSession(await this.#machines.get(run.target));
    try {
      const checkout = await findCheckout(session, run.cwd);
      if (!checkout) return;
      const { root } = checkout;
      const paths = [run.cwd, ...run.options.addDirs]
        .filter((folder) => isInside(folder, root))
        .map((folder) => pathStyle(root).relative(root, folder) || '.');
      const signal = AbortSignal.timeout(run.target ? TARGET_START_MS : START_MS);
      const { tree } = await takeSnapshot(await openFiles(session, checkout, { signal }), paths);
      // Stands until the turn's end replaces it.
      this.#ledger.note(run, turn, UNFINISHED);
      this.#starts.set(run.id, { turn, checkout, paths, session, tree });
    } finally {
      if (!this.#starts.has(run.id)) await session.close();
    }
  }

  async #freeze(run: Run): Promise<void> {
    const start = this.#starts.get(run.id);
    if (!start) return;
    try {
      await this.#lookAtTurn(run, start);
    } finally {
      this.#starts.delete(run.id);
      // The record is whole by now, and what a lost target holds goes with its connection.
      await start.session.close().catch(() => {});
    }
  }

  async #lookAtTurn(run: RunSummary, { turn, checkout, paths, session, tree: before }: Start): Promise<void> {
    const git = await openFiles(session, checkout, { signal: AbortSignal.timeout(LOOK_MS) });
    const { tree } = await takeSnapshot(git, paths);
    await this.#ledger.record(run, turn, tree, () => diffTrees(git, before, tree, paths));
  }

  async #lookAtWorktree(run: RunSummary, worktree: Worktree): Promise<void> {
    if (worktree.state !== 'open') return;
    const fate = fateOf(worktree);
    if (fate) throw new Error(`${fate}.`);
    await withGit(this.#machines.local, async (session) => {
      const git = await openFiles(session, checkoutOf(worktree), { signal: AbortSignal.timeout(LOOK_MS) });
      const { tree } = await takeSnapshot(git);
      await this.#ledger.record(run, 0, tree, () => diffTrees(git, worktree.base, tree));
    });
  }

  /** So that two worktrees are known to collide while there is still time to steer one. */
  #poll(run: Run): void {
    let [seen, polls] = [-1, 0];
    const look = (): void => {
      const isDue = ++polls % QUIET_POLLS === 0 || run.lastSeq !== seen;
      if (!isDue || this.#busy.has(subjectOf(run))) return;
      seen = run.lastSeq;
      void this.refresh(run);
    };
    this.#polls.set(run.id, setInterval(look, WORKTREE_POLL_MS).unref());
  }

  /** A look that has not begun yet serves all who ask meanwhile, so that a busy agent piles up none. */
  #lookOnce(run: RunSummary, turn: number, look: () => Promise<void>): Promise<void> {
    const subject = subjectOf(run);
    const waiting =
      this.#waitingLooks.get(subject) ??
      this.#enqueue(run, turn, () => {
        this.#waitingLooks.delete(subject);
        return look();
      });
    this.#waitingLooks.set(subject, waiting);
    return waiting;
  }

  #enqueue(run: RunSummary, turn: number, task: () => Promise<void>): Promise<void> {
    const subject = subjectOf(run);
    const done: Promise<void> = (this.#busy.get(subject)?.done ?? Promise.resolve())
      .then(task)
      .catch((error: unknown) => this.#ledger.note(run, turn, explain(error)))
      // Only a store that cannot be written gets here, and the journal reports that.
      .catch(() => {})
      .finally(() => {
        if (this.#busy.get(subject)?.done === done) this.#busy.delete(subject);
      });
    this.#busy.set(subject, { cwd: run.worktree?.path ?? run.cwd, target: run.target, done });
    return done;
  }
}

function explain(error: unknown): string {
  const isSlow = error instanceof Error && error.name === 'TimeoutError';
  const cause = isSlow ? 'Git took too long. Have it ignore large untracked files.' : messageOf(error);
  return `The changes could not be read. ${cause}`;
}
