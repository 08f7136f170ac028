import type { LiveRun } from './live-run.ts';

const LOOK_MS = 15_000;
const IDLE_MS = 90_000;

/** Lets go of the processes of idle runs early, where nothing is lost by it. The next message resumes. */
export class IdleProcesses {
  readonly #runs: () => Iterable<LiveRun>;
  #timer: NodeJS.Timeout | undefined;

  constructor(runs: () => Iterable<LiveRun>) {
    this.#runs = runs;
  }

  /** It stops by itself when no run is left. */
  watch(): void {
    this.#timer ??= setInterval(() => this.#look(), LOOK_MS).unref();
  }

  #look(): void {
    const runs = [...this.#runs()];
    if (runs.length === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    const idle = runs.filter(({ run, hasProcess }) => hasProcess && run.status === 'idle');
    const newestFirst = idle.toSorted((a, b) => (b.run.endedAt ?? 0) - (a.run.endedAt ?? 0));
    // The newest is the likeliest to go on, and a new process may cost it its cached prompt, and so tokens.
    for (const live of newestFirst.slice(1)) void this.#letGo(live);
  }

  async #letGo(live: LiveRun): Promise<void> {
    const { endedAt } = live.run;
    if (Date.now() - (endedAt ?? Date.now()) < IDLE_MS || live.scripts.isBusy) return;
    // A turn may have come and gone during the look.
    if ((await live.agent.canLetGo()) && live.run.endedAt === endedAt) live.dispatch({ type: 'detach' });
  }
}
