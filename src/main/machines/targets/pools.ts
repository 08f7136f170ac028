import { messageOf } from '../../../shared/failure.ts';

export interface PoolsParts {
  membersOf(name: string): string[];
  /** The turns that run or wait there. */
  turnsOn(target: string): number;
  slotsOf(target: string): number;
}

/** Chooses a pool's least busy target, by the share of its slots in use. */
export class Pools {
  readonly #parts: PoolsParts;
  /** One entry for each run that has chosen a target and is not in the queue yet. */
  readonly #starting = new Set<{ target: string }>();

  constructor(parts: PoolsParts) {
    this.#parts = parts;
  }

  /** A target that fails `check` is passed over. `pinned` is where a conversation began, which it cannot leave. */
  async place<T>(
    name: string,
    pinned: string | undefined,
    check: (target: string) => Promise<unknown>,
    start: (target: string) => Promise<T>,
  ): Promise<T> {
    const members = this.#parts.membersOf(name);
    const left = new Set(pinned && members.includes(pinned) ? [pinned] : members);
    const problems: string[] = [];
    while (left.size > 0) {
      const target = [...left].reduce((best, each) => (this.#load(each) < this.#load(best) ? each : best));
      const entry = { target };
      this.#starting.add(entry);
      left.delete(target);
      try {
        const problem = await check(target).then(() => null, messageOf);
        if (problem === null) return await start(target);
        problems.push(problem);
      } finally {
        this.#starting.delete(entry);
      }
    }
    throw new Error(
      members.includes(name)
        ? problems.join()
        : `No target of the pool ${name} can take the run.\n${problems.join('\n')}`,
    );
  }

  #load(target: string): number {
    const starting = [...this.#starting].filter((entry) => entry.target === target).length;
    return (this.#parts.turnsOn(target) + starting) / this.#parts.slotsOf(target);
  }
}
