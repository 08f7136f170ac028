const MAX_ENTRIES = 500;

export type StillHolds<T> = (answer: T) => Promise<boolean>;

/** What Git has said before, so that it need not be started to say it again. */
export class GitMemory {
  readonly #entries = new Map<string, { version: string; value: unknown }>();

  /**
   * `version` must be read before `ask` is called, and change whenever its answer would, unless `stillHolds` sees that
   * change. `null` keeps nothing.
   */
  async recall<T>(key: string, version: string | null, ask: () => Promise<T>, stillHolds?: StillHolds<T>): Promise<T> {
    const known = this.#entries.get(key);
    const isKnown = known?.version === version && (!stillHolds || (await stillHolds(known.value as T)));
    // A `clear` meanwhile may have been for objects that the answer names.
    const value = isKnown && this.#entries.has(key) ? (known.value as T) : await ask();
    this.#entries.delete(key);
    if (version !== null) this.#entries.set(key, { version, value });
    const [oldest = ''] = this.#entries.keys();
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(oldest);
    return value;
  }

  clear(): void {
    this.#entries.clear();
  }
}
