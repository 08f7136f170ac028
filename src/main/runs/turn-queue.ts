import type { Run } from '../../shared/run.ts';
import { overlap } from '../machines/paths/folders.ts';
import { type Claim, collide, type Load, schedule } from './schedule.ts';

type Place = Pick<Run, 'cwd' | 'target'>;

export interface Ticket extends Claim {
  heldBack(): string | null;
  admitted(): void;
  waits(reason: string): void;
}

/** Hands out slots and folder locks by `schedule`. */
export class TurnQueue {
  readonly #holders = new Map<number, Ticket>();
  readonly #queue = new Map<number, Ticket>();
  /** How many waits each lending run has open. */
  readonly #lending = new Map<number, number>();
  /** Folders in which Belay itself is writing. */
  readonly #reservations = new Set<Place & { reason: string }>();
  readonly #slots: Load['slots'];
  readonly #changed: () => void;

  constructor(slots: Load['slots'], changed: () => void) {
    this.#slots = slots;
    this.#changed = changed;
  }

  /** The slots are this computer's. */
  get load(): { used: number; total: number; queued: number } {
    const used = [...this.#holders.values()].filter(({ runId, target }) => !target && !this.#lending.has(runId)).length;
    return { used, total: this.#slots(undefined), queued: this.#queue.size };
  }

  /** The turns that run or wait on a target. */
  turnsOn(target: string): number {
    return [...this.#holders.values(), ...this.#queue.values()].filter((ticket) => ticket.target === target).length;
  }

  /** The run that holds the lock on a folder. */
  writerIn(place: Place): number | undefined {
    return [...this.#holders.values()].find((ticket) => writesIn(ticket, place))?.runId;
  }

  /** A run that this one delegated, and that holds the lock on one of its folders while this one is in a turn. */
  borrowerFrom(runId: number): number | undefined {
    const lender = this.#holders.get(runId);
    if (!lender) return undefined;
    return [...this.#holders.values()].find((other) => other.ancestors.includes(runId) && collide(lender, other))
      ?.runId;
  }

  /** No turn starts writing in the folder while `work` goes on. */
  async whileReserved<T>({ cwd, target }: Place, reason: string, work: () => Promise<T>): Promise<T> {
    const other = [...this.#reservations].find((each) => each.target === target && overlap(each.cwd, cwd));
    if (other) throw new Error(`In ${other.cwd}, ${other.reason} just now. Try again in a moment.`);
    const reservation = { cwd, target, reason };
    this.#reservations.add(reservation);
    try {
      return await work();
    } finally {
      this.#reservations.delete(reservation);
      this.review();
    }
  }

  enqueue(ticket: Ticket): void {
    this.#queue.set(ticket.runId, ticket);
    this.review();
  }

  release(runId: number): void {
    if (this.#holders.delete(runId) || this.#queue.delete(runId)) this.review();
  }

  /** Call the result when the wait is over. */
  lend(runId: number): () => void {
    this.#lending.set(runId, (this.#lending.get(runId) ?? 0) + 1);
    this.review();
    return () => {
      const open = (this.#lending.get(runId) ?? 1) - 1;
      if (open > 0) this.#lending.set(runId, open);
      else this.#lending.delete(runId);
      this.#changed();
    };
  }

  /** Call whenever something that a ticket depends on has changed. */
  review(): void {
    const reasons = schedule({
      holders: [...this.#holders.values()],
      queue: [...this.#queue.values()],
      slots: this.#slots,
      lending: new Set(this.#lending.keys()),
      heldBack: (runId) => this.#heldBack(this.#queue.get(runId)),
    });
    const tickets = [...this.#queue.values()];
    const admitted = tickets.filter(({ runId }) => reasons.get(runId) === null);
    // Both maps are updated before any callback runs, since a callback may call into this queue again.
    for (const ticket of admitted) {
      this.#queue.delete(ticket.runId);
      this.#holders.set(ticket.runId, ticket);
    }
    for (const ticket of tickets) {
      const reason = reasons.get(ticket.runId);
      if (reason) ticket.waits(reason);
    }
    for (const ticket of admitted) ticket.admitted();
    this.#changed();
  }

  #heldBack(ticket: Ticket | undefined): string | null {
    if (!ticket) return null;
    return ticket.heldBack() ?? [...this.#reservations].find((place) => writesIn(ticket, place))?.reason ?? null;
  }
}

function writesIn({ target, writes }: Claim, place: Place): boolean {
  return target === place.target && writes.some((each) => overlap(each, place.cwd));
}
