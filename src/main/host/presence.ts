import type { HostStatus } from '../../shared/api/host.ts';
import type { Caller } from '../callers/caller.ts';
import type { Topics } from '../callers/topics.ts';

/** Who is connected now, and the latest request to show the window. */
export class Presence {
  reveal: HostStatus['reveal'] = { serial: 0, runId: null };
  readonly #callers = new Set<Caller>();
  readonly #topics: Topics;

  constructor(topics: Topics) {
    this.#topics = topics;
  }

  get clients(): string[] {
    return [...new Set([...this.#callers].filter(({ kind }) => kind !== 'window').map(({ name }) => name))];
  }

  get hasWindow(): boolean {
    return [...this.#callers].some(({ kind }) => kind === 'window');
  }

  /** Counts the caller as connected until its signal aborts. */
  add(caller: Caller): void {
    if (caller.signal.aborted) return;
    this.#callers.add(caller);
    this.#topics.bump('host');
    caller.signal.addEventListener('abort', () => {
      this.#callers.delete(caller);
      this.#topics.bump('host');
    });
  }

  requestWindow(runId: number | null): void {
    this.reveal = { serial: this.reveal.serial + 1, runId };
    this.#topics.bump('host');
  }
}
