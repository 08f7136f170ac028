import type { Run, RunRef } from '../../shared/run.ts';
import { hasEnded, isResting } from '../../shared/run-status.ts';
import type { RunStore } from '../storage/run-store.ts';
import { Budgets } from './budget.ts';
import { IdleProcesses } from './idle-processes.ts';
import { LiveRun, type LiveRunParts } from './live-run.ts';
import { interruptedBy } from './recovery.ts';
import type { Outcome } from './run-state.ts';
import { outcomeOfFailure } from './tally.ts';

const MAX_LIVE_RUNS = 1000;
/** Only a backstop: a stop ends within five seconds. */
const STOP_WAIT_MS = 30_000;

export interface LiveRunsParts extends Omit<LiveRunParts, 'retired' | 'budgets' | 'busyDelegates'> {
  store: RunStore;
}

/** Finds runs, and keeps those that are live or still have a process. */
export class LiveRuns {
  readonly #parts: LiveRunsParts & LiveRunParts;
  readonly #live = new Map<number, LiveRun>();
  readonly #idle = new IdleProcesses(() => this.#live.values());
  #quitting = false;

  constructor(parts: LiveRunsParts) {
    this.#parts = {
      ...parts,
      budgets: new Budgets({
        ...parts,
        edit: (id, change) => this.edit(id, change),
        stopTree: (id, outcome) => void this.stop(this.treeOf(id), () => outcome),
      }),
      busyDelegates: (id) =>
        this.treeOf(id).flatMap(({ run }) => (run.id === id || isResting(run.status) ? [] : run.id)),
      retired: (id) => this.#live.delete(id),
    };
    parts.topics.on('host', () => {
      const { problem } = parts.journal;
      // Work that cannot be recorded must not go on.
      if (problem) queueMicrotask(() => this.#stopBusy(outcomeOfFailure({ kind: 'other', message: problem })));
    });
  }

  /** The run as it is stored, live or not. */
  read({ id, name, owner }: RunRef): Run {
    if (id === undefined && name === undefined) throw new Error("Give the run's id or name.");
    const found = id ?? this.#parts.store.idOfName(name ?? '', owner ?? null);
    const run = found === undefined ? undefined : this.#parts.journal.get(found);
    if (!run) {
      const wanted = id ?? `named "${name}"${owner ? ` with owner "${owner}"` : ''}`;
      throw new Error(`There is no run ${wanted}. list_terminals or "belay ls" shows the runs.`);
    }
    if (owner !== undefined && run.owner !== owner) {
      throw new Error(`Run ${run.id} does not have the owner "${owner}". Check the id, or leave owner out.`);
    }
    return run;
  }

  /** Changes the live copy if there is one, which would otherwise overwrite the change. */
  edit(id: number, change: (run: Run) => void): Run {
    const run = this.#live.get(id)?.run ?? this.read({ id });
    change(run);
    this.#parts.journal.touch(run);
    this.#parts.journal.flush();
    return this.read({ id });
  }

  find(id: number | undefined): LiveRun | undefined {
    return id === undefined ? undefined : this.#live.get(id);
  }

  /** Send it a message at once: it stays live until it has ended. */
  revive(run: Run): LiveRun {
    const { providers } = this.#parts;
    const live =
      this.find(run.id) ?? new LiveRun(run, providers.get(run.provider), this.lineage(run.parentId), this.#parts);
    this.#live.set(run.id, live);
    this.#idle.watch();
    return live;
  }

  checkAccepting(): void {
    if (this.#quitting) throw new Error('Belay is quitting. Start it again and retry.');
    if (this.#parts.journal.problem) throw new Error(this.#parts.journal.problem);
    if (this.#live.size >= MAX_LIVE_RUNS) throw new Error(`${MAX_LIVE_RUNS} runs are live. Stop or finish some first.`);
  }

  isWorking(id: number): boolean {
    const live = this.#live.get(id);
    return live !== undefined && !live.isStopping && !hasEnded(live.run.status);
  }

  /** A request that was on its way when its sender was stopped must not outlive the stop. */
  requireWorking(id: number): Run {
    const live = this.#live.get(id);
    if (!live || !this.isWorking(id)) throw new Error(`Run ${id} has ended and cannot delegate.`);
    return live.run;
  }

  /** A run and those that delegated it, nearest first. */
  lineage(id: number | null): number[] {
    return id === null ? [] : [id, ...this.lineage(this.read({ id }).parentId)];
  }

  /** A run and those that it delegated at any depth, as far as they are live. */
  treeOf(id: number): LiveRun[] {
    return [...this.#live.values()].filter(({ run, ancestors }) => run.id === id || ancestors.includes(id));
  }

  /** Runs that have not started go first, or a freed slot would start them. */
  async stop(runs: LiveRun[], outcomeFor: (live: LiveRun) => Outcome): Promise<void> {
    for (const live of runs.toSorted((a, b) => Number(a.hasProcess) - Number(b.hasProcess) || b.run.id - a.run.id)) {
      live.dispatch({ type: 'stop', outcome: outcomeFor(live) });
    }
    await Promise.all(runs.map(({ run }) => this.untilDetached(run.id)));
  }

  async quit(): Promise<void> {
    this.#quitting = true;
    await this.stop([...this.#live.values()], () => interruptedBy('Belay quit during this run.'));
  }

  untilDetached(id: number): Promise<void> {
    return this.#parts.topics.until(`run:${id}`, () => !this.#live.get(id)?.hasProcess, STOP_WAIT_MS);
  }

  #stopBusy(outcome: Outcome): void {
    const busy = [...this.#live.values()].filter((live) => !isResting(live.run.status) && !live.isStopping);
    void this.stop(busy, () => outcome);
  }
}
