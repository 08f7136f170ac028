import { type Failure, messageOf } from '../../shared/failure.ts';
import { type Message, textMessage } from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import type { ProviderService } from '../providers/service.ts';
import type { RunInput } from './run-state.ts';
import { outcomeOfFailure } from './tally.ts';

/** For a CLI that does not say when its quota comes back, or that was wrong about it. */
const RETRY_MS = 15 * 60_000;
/** A spent balance never comes back by itself. This is a day of tries. */
const MAX_TRIES = 96;
/** A timer stands still while the computer sleeps, so a long wait is held against the clock. */
const CLOCK_CHECK_MS = 30_000;
const UNTIL = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' } as const;

export const QUOTA_IS_BACK =
  'Your usage limit was reached, which ended your sub-agents and background commands. Go on from where you were.';

/** Throws for a provider that does not exist, long before the choice would matter. */
export function checkQuotaChoice(choice: string | undefined, providers: Pick<ProviderService, 'get'>): void {
  if (choice !== undefined && choice !== 'stop' && choice !== 'wait') providers.get(choice);
}

export interface QuotaOwner {
  run: Run;
  /** `stop`, `wait` or a provider's id. */
  choice(): string;
  /** The turn's own message, if the agent never got it. */
  undelivered(): Message | undefined;
  notice(level: 'info' | 'warning', text: string): void;
  dispatch(input: RunInput): void;
  handOff(provider: string): Promise<unknown>;
  /** `reason` has become `null`. */
  released(): void;
}

/** Keeps a run that has spent its quota in the queue, until the quota is back or another provider has the work. */
export class QuotaWait {
  readonly #owner: QuotaOwner;
  #timer: NodeJS.Timeout | undefined;
  #tries = 0;
  /** The choice that the present wait carries out. */
  #chosen: string | undefined;

  constructor(owner: QuotaOwner) {
    this.#owner = owner;
  }

  /** Why the run may not start a turn. */
  get reason(): string | null {
    const wait = this.#owner.run.quotaWait;
    if (!wait) return null;
    return wait.until === null
      ? 'moving to another provider'
      : `waiting for its quota until ${new Date(wait.until).toLocaleString(undefined, UNTIL)}`;
  }

  /** Turns the end of a turn on a spent quota into a pause, if that was chosen. */
  divert(input: RunInput): RunInput {
    if (input.type !== 'turn-ended') return input;
    const { error } = input.outcome;
    if (error?.kind !== 'quota' || this.#owner.choice() === 'stop' || this.#tries >= MAX_TRIES) {
      this.#tries = 0;
      return input;
    }
    this.begin(error);
    return { type: 'yield', resumeWith: this.#owner.undelivered() ?? textMessage(QUOTA_IS_BACK) };
  }

  /** Does what is chosen now about this failure, in place of what was being done. */
  begin(failure: Failure): void {
    const { run, choice, notice, dispatch } = this.#owner;
    const chosen = choice();
    this.#chosen = chosen;
    clearTimeout(this.#timer);
    if (chosen === 'stop') {
      dispatch({ type: 'stop', outcome: outcomeOfFailure(failure) });
    } else if (chosen === 'wait' || chosen === run.provider) {
      const now = Date.now();
      const { resetsAt = 0 } = failure;
      const until = resetsAt > now ? resetsAt : now + RETRY_MS;
      this.#tries = resetsAt > now ? 0 : this.#tries + 1;
      run.quotaWait = { failure, until };
      notice('info', `${failure.message} The run waits, and goes on by itself.`);
      this.#releaseAt(until);
    } else {
      run.quotaWait = { failure, until: null };
      notice('warning', `${failure.message} The work moves to ${chosen}.`);
      this.#timer = setTimeout(() => void this.#move(chosen, failure));
    }
  }

  /** Call it when the choice may have changed. */
  followChoice(): void {
    const { run, choice } = this.#owner;
    if (run.quotaWait && choice() !== this.#chosen) this.begin(run.quotaWait.failure);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#owner.run.quotaWait = undefined;
  }

  tryNow(): void {
    this.end();
    this.#owner.released();
  }

  #releaseAt(until: number): void {
    const check = (): void => (Date.now() < until ? this.#releaseAt(until) : this.tryNow());
    this.#timer = setTimeout(check, Math.min(until - Date.now(), CLOCK_CHECK_MS));
  }

  async #move(provider: string, failure: Failure): Promise<void> {
    const { run, handOff, notice, dispatch } = this.#owner;
    await handOff(provider).catch((error: unknown) => {
      if (!run.quotaWait) return;
      notice('warning', `The work could not move to ${provider}: ${messageOf(error)}`);
      dispatch({ type: 'stop', outcome: outcomeOfFailure(failure) });
    });
  }
}
