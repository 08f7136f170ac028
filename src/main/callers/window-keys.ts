import { randomUUID } from 'node:crypto';

/** How a window proves itself to a windowless host: the host started it, and handed it a key. */
export class WindowKeys {
  readonly #unused = new Set<string>();
  readonly #holders = new Map<string, number | null>();

  /** The key can be used for the first time only until `start` has settled. */
  async issue(start: (key: string) => Promise<void>): Promise<void> {
    const key = randomUUID();
    this.#unused.add(key);
    await start(key).finally(() => this.#unused.delete(key));
  }

  /** A key belongs to the first process that shows it, which needs a connection for each load of its page. */
  admits(key: string | undefined, pid: number | null): boolean {
    if (key === undefined) return false;
    if (this.#unused.delete(key)) this.#holders.set(key, pid);
    return this.#holders.get(key) === pid;
  }
}
