import type { Machines } from '../machines/machines.ts';
import type { ChangeStore } from './checkpoints/change-store.ts';
import { ChangeTracker } from './checkpoints/tracker.ts';
import { Ledger, type LedgerParts } from './worktrees/ledger.ts';
import { WorktreePlacement } from './worktrees/placement.ts';

export interface Worktrees {
  changeStore: ChangeStore;
  ledger: Ledger;
  tracker: ChangeTracker;
  placement: WorktreePlacement;
  /** For quitting: no git call is cut off halfway. */
  settled(): Promise<void>;
}

export function openWorktrees(machines: Machines, parts: LedgerParts): Worktrees {
  const { store, changeStore } = parts;
  const ledger = new Ledger(parts);
  const placement = new WorktreePlacement({ machine: machines.local, store, ledger });
  const tracker = new ChangeTracker(machines, ledger);
  async function settled(): Promise<void> {
    await placement.settled();
    await tracker.allSettled();
  }
  return { changeStore, ledger, placement, tracker, settled };
}
