import type { HostStatus } from '../../shared/api/host.ts';
import type { Caller } from '../api/caller.ts';
import type { Changes } from '../api/changes.ts';

/** Who is connected now, and the latest request to show the window. */
export class Presence {
  reveal: HostStatus['reveal'] = { serial: 0, runId: null };
  readonly #callers = new Set<Caller>();
  readonly #changes: Changes;

  constructor(changes: Changes) {
    this.#changes = changes;
  }

  get clients(): string[] {
    return [...new Set([...this.#callers].filter(({ kind }) => kind === 'mcp').map(({ name }) => name))];
  }

  get hasWindow(): boolean {
    return [...this.#callers].some(({ kind }) => kind === 'window');
  }

  /** Counts the caller as connected until its signal aborts. */
  add(caller: Caller): void {
    if (caller.signal.aborted) return;
    this.#callers.add(caller);
    this.#changes.bump('host');
    caller.signal.addEventListener('abort', () => {
      this.#callers.delete(caller);
      this.#changes.bump('host');
    });
  }

  requestWindow(runId: number | null): void {
    this.reveal = { serial: this.reveal.serial + 1, runId };
    this.#changes.bump('host');
  }
}
