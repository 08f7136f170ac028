interface Entry<T> {
  key: string;
  answer: Promise<T>;
  expires: number;
}

/** Answers that cost a process, by `providerKey` and by whatever else they depend on. A failure is not kept. */
export class ProviderCache<T> {
  readonly #entries = new Map<string, Entry<T>>();

  get(key: string, variant: string, ask: () => Promise<T>, lifetimeMs: (answer: T) => number): Promise<T> {
    this.#drop(({ expires }) => expires <= Date.now());
    const id = `${key} ${variant}`;
    const known = this.#entries.get(id);
    if (known) return known.answer;
    const entry = { key, answer: ask(), expires: Number.POSITIVE_INFINITY };
    this.#entries.set(id, entry);
    entry.answer.then(
      (answer) => Object.assign(entry, { expires: Date.now() + lifetimeMs(answer) }),
      () => this.#drop((each) => each === entry),
    );
    return entry.answer;
  }

  forget(key: string): void {
    this.#drop((entry) => entry.key === key);
  }

  clear(): void {
    this.#entries.clear();
  }

  #drop(isStale: (entry: Entry<T>) => boolean): void {
    for (const [id, entry] of this.#entries) if (isStale(entry)) this.#entries.delete(id);
  }
}
