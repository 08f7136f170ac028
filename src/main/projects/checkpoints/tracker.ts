import type { ChangedFile, DisplacedRef, Worktree } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import type { Run, RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { withDeadline } from '../../deadline.ts';
import type { Machines } from '../../machines/machines.ts';
import { overlap } from '../../machines/paths/folders.ts';
import { checkoutsAbove, findCheckout } from '../git/checkout.ts';
import { GitSession, withGit } from '../git/session.ts';
import type { Projects } from '../projects.ts';
import { readVersion } from '../scripts/file-versions.ts';
import { checkpointAt, copyCheckpoint } from '../undo/copy-checkpoint.ts';
import type { Ledger } from '../worktrees/ledger.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';
import { lookAtWorktree } from '../worktrees/look.ts';
import { fateOn, type WorktreePlacement } from '../worktrees/placement.ts';
import { subjectOf } from './change-store.ts';
import type { Checkpoints } from './checkpoints.ts';
import { OpenTurn } from './open-turn.ts';
import { OtherRepositories } from './other-repositories.ts';

const CATCH_UP_MS = 10_000;
const WORKTREE_POLL_MS = 3000;
/** A long command writes files without a word, so a quiet run is looked at too, but less often. So is a target. */
const QUIET_POLLS = 5;
const UNFINISHED = 'Belay stopped during this turn, so files that it changed may be missing here. See "git status".';

type Place = Pick<RunSummary, 'cwd' | 'target'>;

interface Tasks extends Place {
  /** The last of them. */
  checkpoints: Promise<void>;
  /** The last of those that can find a change. */
  changes: Promise<void> | undefined;
}

export interface TrackerParts {
  machines: Machines;
  projects: Projects;
  checkpoints: Checkpoints;
  placement: WorktreePlacement;
  ledger: Ledger;
}

/** Decides when writing runs get checkpoints and when their changes are read, and keeps those tasks in order. */
export class ChangeTracker {
  readonly #parts: TrackerParts;
  readonly #open = new Map<number, OpenTurn>();
  readonly #polls = new Map<number, NodeJS.Timeout>();
  /** By subject: the tasks that are under way, which run in order. */
  readonly #busy = new Map<string, Tasks>();
  readonly #untouched = new Set<number>();
  /** The worktrees in which a set-up has run since they were last looked at. */
  readonly #setUp = new Set<string>();
  readonly #waitingLooks = new Map<string, Promise<void>>();

  constructor(parts: TrackerParts) {
    this.#parts = parts;
  }

  /** The agent may start writing once this resolves. Never rejects. */
  async turnBegins(run: Run): Promise<void> {
    if (run.options.access.sandbox === 'read-only') return;
    this.#untouched.delete(run.id);
    const earlier = this.settledIn(run);
    if (run.worktree) this.#poll(run);
    const turn = run.progress.turns;
    return this.#enqueue(run, turn, () => earlier.then(() => this.#begin(run, turn)), false);
  }

  /** For a run that has begun to work unasked in mid-turn. */
  watchRefs(run: Run): Promise<void> {
    return this.#enqueue(run, run.progress.turns, async () => this.#open.get(run.id)?.watchRefs());
  }

  /** The other branches and the stash entries that the open turn has moved or deleted. Call it before `turnEnded`. */
  async takeDisplaced({ id }: Run): Promise<DisplacedRef[]> {
    return (await this.#open.get(id)?.takeDisplaced()) ?? [];
  }

  /** Says of a turn that has not ended yet that nothing of its run's can have written in it. Never rejects. */
  async noteUntouched(run: Run): Promise<void> {
    const { machines, ledger } = this.#parts;
    const turn = run.progress.turns;
    this.#untouched.add(run.id);
    // A reply says the same whether or not the turn's checkpoint is still being taken.
    const isInRepository = !run.worktree && (await checkoutsAbove(machines.local, run.cwd)).length > 0;
    if (isInRepository && this.openTurn(run.id) !== turn && this.#untouched.has(run.id)) ledger.note(run, turn, null);
  }

  /** It may have changed files, which even a turn with no tool must then list. */
  noteSetUp({ path }: Worktree): void {
    this.#setUp.add(path);
  }

  turnEnded(run: Run): void {
    const turn = run.progress.turns;
    const isUntouched = this.#untouched.delete(run.id);
    const end = async (): Promise<void> =>
      this.#open
        .get(run.id)
        ?.end(isUntouched)
        .finally(() => this.#open.delete(run.id));
    clearInterval(this.#polls.get(run.id));
    const mayFindChanges = !isUntouched || this.#setUp.has(run.worktree?.path ?? '');
    const worktree = this.#polls.delete(run.id) && mayFindChanges && run.worktree;
    const endAndLook = async (): Promise<void> => {
      // The checkpoint has the files' bytes, and a worktree's changes are what Git would commit. Neither needs the other.
      const both = [worktree && this.#lookAtWorktree(run, worktree), end()];
      await Promise.allSettled(both);
      await Promise.all(both);
    };
    void this.#enqueue(run, turn, endAndLook, mayFindChanges);
  }

  /** Looks at the disk again, unless the run's changes are frozen. */
  refresh(run: RunSummary): Promise<void> {
    const { worktree } = run;
    if (worktree) return this.#lookOnce(run, 0, () => this.#lookAtWorktree(run, worktree));
    return this.#lookOnce(run, run.progress.turns, async () => {
      const open = this.#open.get(run.id);
      if (!open) return;
      await open.look();
      this.#parts.ledger.note(run, open.turn, UNFINISHED);
    });
  }

  /** All that a run has changed up to now, oldest turn first. */
  async changedFiles(run: RunSummary): Promise<ChangedFile[]> {
    await this.refresh(run);
    return this.#parts.ledger.review(run).sets.flatMap(({ files }) => files);
  }

  /** The version of a run's files now, or `null` if they cannot be read. */
  async versionOf(run: RunSummary): Promise<string | null> {
    const { machines, checkpoints } = this.#parts;
    const read = async (): Promise<string> =>
      (await withGit(await machines.get(run.target), (session) => readVersion(session, run), checkpoints.memory)).id;
    return read().catch(() => null);
  }

  /** The commit that a turn left checked out. `undefined` if its files were not kept. */
  async commitAfter(run: RunSummary, turn: number): Promise<string | undefined> {
    await this.catchUp(run);
    const checkpoint = await checkpointAt(this.#parts.checkpoints, run.id, turn, 'after').catch(() => undefined);
    return checkpoint?.head ?? undefined;
  }

  /** Gives a run's new worktree the files that another run's turn left. */
  async copyFilesOf({ runId, turn }: { runId: number; turn: number }, run: Run): Promise<void> {
    const { machines, projects, checkpoints, placement, ledger } = this.#parts;
    await placement.prepare(run);
    const worktree = run.worktree && ledger.worktreeAt(run.worktree.path);
    if (!worktree) return;
    const checkpoint = await checkpointAt(checkpoints, runId, turn, 'after');
    const machine = await machines.get(run.target);
    const site = { project: await projects.of(run, machine), checkout: checkoutOf(worktree) };
    await withGit(machine, (session) => copyCheckpoint(checkpoints, checkpoint, { ...site, session }));
  }

  /** The turn whose record is still to be completed. */
  openTurn(id: number): number | undefined {
    return this.#open.get(id)?.turn;
  }

  /** Waits for the record of a run's last turn, but not long for a silent target. `false` if it is still to come. */
  async catchUp(run: RunSummary, on: 'checkpoints' | 'changes' = 'checkpoints'): Promise<boolean> {
    const task = isResting(run.status) ? this.#busy.get(subjectOf(run))?.[on] : undefined;
    return (
      !task ||
      withDeadline(
        task.then(() => true),
        CATCH_UP_MS,
        () => false,
      )
    );
  }

  async settledIn({ cwd, target }: Place): Promise<void> {
    const tasks = [...this.#busy.values()].filter((task) => task.target === target && overlap(task.cwd, cwd));
    await Promise.all(tasks.map(({ checkpoints }) => checkpoints));
  }

  async allSettled(): Promise<void> {
    await Promise.all([...this.#busy.values()].map(({ checkpoints }) => checkpoints));
  }

  async #begin(run: Run, turn: number): Promise<void> {
    const { machines, projects, checkpoints, placement, ledger } = this.#parts;
    await placement.prepare(run);
    const machine = await machines.get(run.target);
    const session = new GitSession(machine, checkpoints.memory);
    try {
      const checkout = run.worktree ? checkoutOf(run.worktree) : await findCheckout(session, run.cwd);
      const others = run.worktree ? null : await OtherRepositories.of(run, checkout?.root, session);
      if (!checkout && !others) return;
      const site = checkout && { project: await projects.of(run, machine), checkout, session };
      const open = new OpenTurn(run, turn, { session, site, others }, this.#parts);
      await Promise.all([open.begin(), open.watchRefs()]);
      // Stands until the turn's end replaces it.
      if (!run.worktree) ledger.note(run, turn, UNFINISHED);
      this.#open.set(run.id, open);
    } finally {
      if (!this.#open.has(run.id)) await session.close();
    }
  }

  async #lookAtWorktree(run: RunSummary, { path }: Worktree): Promise<void> {
    const { machines, projects, checkpoints, ledger } = this.#parts;
    this.#setUp.delete(path);
    // The look may have waited while the worktree was made, or its base moved.
    const worktree = ledger.worktreeAt(path);
    if (worktree?.state !== 'open') return;
    const machine = await machines.get(run.target);
    const fate = await fateOn(machine, worktree);
    if (fate) throw new Error(`${fate}.`);
    const site = { project: await projects.of(run, machine), checkout: checkoutOf(worktree) };
    await withGit(
      machine,
      (session) => lookAtWorktree(run, worktree, { ...site, session }, this.#parts),
      checkpoints.memory,
    );
  }

  /** So that two worktrees are known to collide while there is still time to steer one. */
  #poll(run: Run): void {
    let [seen, polls] = [-1, 0];
    const look = (): void => {
      const isDue = ++polls % QUIET_POLLS === 0 || (!run.target && run.lastSeq !== seen);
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

  #enqueue(run: RunSummary, turn: number, task: () => Promise<void>, mayFindChanges = true): Promise<void> {
    const subject = subjectOf(run);
    const earlier = this.#busy.get(subject);
    const done: Promise<void> = (earlier?.checkpoints ?? Promise.resolve())
      .then(task)
      .catch((error: unknown) => this.#parts.ledger.note(run, run.worktree ? 0 : turn, explain(error)))
      // Only a store that cannot be written gets here, and the journal reports that.
      .catch(() => {})
      .finally(() => {
        if (this.#busy.get(subject)?.checkpoints === done) this.#busy.delete(subject);
      });
    const changes = mayFindChanges ? done : earlier?.changes;
    this.#busy.set(subject, { cwd: run.worktree?.path ?? run.cwd, target: run.target, checkpoints: done, changes });
    return done;
  }
}

function explain(error: unknown): string {
  const isSlow = error instanceof Error && error.name === 'TimeoutError';
  const cause = isSlow ? 'Git took too long. Have it ignore generated files.' : messageOf(error);
  return `The changes could not be read. ${cause}`;
}
