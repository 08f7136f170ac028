import type { Message } from '../../../shared/message.ts';
import { logFailure } from '../../storage/logger.ts';
import type { Outcome } from '../run-state.ts';
import { CheckLoop } from './check-loop.ts';
import type { ScriptOwner, ScriptParts } from './context.ts';
import { readyWorktree, SETUP_FAILED, setUp } from './set-up.ts';

export interface ScriptsOwner extends ScriptOwner {
  busyChanged(): void;
  /** Pauses the run if its budget is spent. It goes on with this message once there is more. */
  pauseIfSpent(resumeWith: Message): boolean;
}

/** What Belay itself runs around an agent's turns. */
export class RunScripts {
  readonly #owner: ScriptsOwner;
  readonly #parts: ScriptParts;
  readonly #checks: CheckLoop;
  readonly #tasks = new Set<Promise<unknown>>();
  #stop = new AbortController();

  constructor(owner: ScriptsOwner, parts: ScriptParts) {
    this.#owner = owner;
    this.#parts = parts;
    this.#checks = new CheckLoop(owner, parts);
  }

  /** Whether a script is under way. Its time is not the agent's. */
  get isBusy(): boolean {
    return this.#tasks.size > 0;
  }

  /** What must be done before the agent's turn, if anything. Resolves to `false` if the run was stopped meanwhile. */
  beforeTurn(): Promise<boolean> | null {
    const { worktree, options } = this.#owner.run;
    const isUnready = worktree?.state === 'planned' || worktree?.setup?.status === 'pending';
    if (!isUnready && !options.check && !this.isBusy) return null;
    const earlier = Promise.allSettled([...this.#tasks]);
    return this.#during(async (signal) => {
      await earlier;
      // It fails only where nothing can be stored, which the journal reports.
      if (isUnready)
        await readyWorktree(this.#owner, this.#parts, signal).catch(logFailure('A set-up was not recorded.'));
      if (options.check && !signal.aborted) await this.#checks.begin();
      return !signal.aborted;
    });
  }

  /** For a run at rest. A message that comes meanwhile waits for it. */
  setUpAgain(path: string): Promise<void> {
    const { run } = this.#owner;
    const { worktrees } = this.#parts;
    return this.#during(async (signal) => {
      run.warnings = run.warnings.filter((warning) => !warning.startsWith(SETUP_FAILED));
      worktrees.noteSetup(path, { status: 'pending', wasTried: true });
      await worktrees.whileSettingUp(path, (worktree) => setUp(this.#owner, this.#parts, worktree, signal));
    });
  }

  /** Likewise. The agent is not told of a failure. */
  checkNow(path: string): Promise<void> {
    return this.#during(async (signal) => {
      await readyWorktree(this.#owner, this.#parts, signal);
      await this.#parts.worktrees.whileSettingUp(path, () => this.#checks.once(signal));
    });
  }

  /** Checks the agent's work, and has it `retry` while that fails. `null` stands for a turn that was cut short. */
  async afterTurn(first: Outcome, retry: (message: Message) => Promise<Outcome | null>): Promise<Outcome | null> {
    const { signal } = this.#stop;
    let outcome: Outcome | null = first;
    while (this.#owner.run.options.check && outcome?.status === 'succeeded') {
      const next = await this.#during(() => this.#checks.afterAnswer(signal));
      if (signal.aborted) return null;
      if (next === null || 'status' in next) {
        outcome = next ?? outcome;
        break;
      }
      outcome = this.#owner.pauseIfSpent(next) ? null : await retry(next);
    }
    if (outcome) this.#checks.reset();
    return outcome;
  }

  /** The run has ended its work on a message, for whatever reason. */
  forgetTurn(): void {
    this.#checks.reset();
  }

  /** Resolves when their processes are gone. */
  async stop(): Promise<void> {
    this.#stop.abort();
    this.#stop = new AbortController();
    await Promise.allSettled(this.#tasks);
  }

  #during<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const task = work(this.#stop.signal).finally(() => {
      this.#tasks.delete(task);
      this.#owner.busyChanged();
    });
    this.#tasks.add(task);
    this.#owner.busyChanged();
    return task;
  }
}
