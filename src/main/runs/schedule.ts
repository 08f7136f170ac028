import { onMachine } from '../../shared/target.ts';
import { overlap } from '../machines/paths/folders.ts';

/** A run's wish for a slot and, if it writes, for its folders. */
export interface Claim {
  runId: number;
  /** Slots and folders are those of this machine. Absent for this computer. */
  target?: string;
  /** Empty for a reader. */
  writes: string[];
  /** The runs that delegated it, nearest first. */
  ancestors: number[];
}

export interface Load {
  holders: readonly Claim[];
  /** Oldest first. */
  queue: readonly Claim[];
  slots(target: string | undefined): number;
  /** Holders that only wait for a run which they delegated. */
  lending: ReadonlySet<number>;
  /** Why a run must wait whatever is free, or `null`. */
  heldBack(runId: number): string | null;
}

/** Whether two runs would write in one folder. */
export function collide(one: Claim, other: Claim): boolean {
  return one.target === other.target && one.writes.some((folder) => other.writes.some((each) => overlap(folder, each)));
}

/**
 * For each queued run, why it waits, or `null` if it may start.
 * A waiting parent lends its slot and lock to delegated runs only: anyone else could still be writing when it wakes.
 */
export function schedule({ holders, queue, slots, lending, heldBack }: Load): Map<number, string | null> {
  const reasons = new Map<number, string | null>();
  const active = [...holders];
  const passedOver: Claim[] = [];

  function obstacle(claim: Claim): string | null {
    const delegated = claim.ancestors.length > 0;
    // A delegated run may jump the queue: those ahead may be waiting for its parent, which in turn waits for it.
    const rivals = delegated ? active : [...active, ...passedOver];
    const isHere = (other: Claim): boolean => other.target === claim.target;
    const rival = rivals.find(
      (other) => !(lending.has(other.runId) && claim.ancestors.includes(other.runId)) && collide(claim, other),
    );
    if (rival) return `folder in use by #${rival.runId}`;
    const used = active.filter((other) => isHere(other) && !(delegated && lending.has(other.runId))).length;
    const total = slots(claim.target);
    return used < total ? null : `all ${total} slots${onMachine(claim)} in use`;
  }

  for (const claim of queue) {
    const held = heldBack(claim.runId);
    const reason = held ?? obstacle(claim);
    reasons.set(claim.runId, reason);
    if (reason === null) active.push(claim);
    else if (held === null) passedOver.push(claim);
  }
  return reasons;
}
