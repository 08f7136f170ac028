import type { SetupNote } from '../../../../shared/changes.ts';
import type { CheckoutFiles } from '../../git/checkout.ts';
import type { Copier } from './copy.ts';

/** What the steps that fill a new worktree share. */
export interface Furnishing {
  /** The user's checkout, and never another worktree. */
  project: CheckoutFiles;
  worktree: CheckoutFiles;
  /** The files of the worktree's commit. */
  tracked: string[];
  copier: Copier;
  note(level: SetupNote['level'], text: string): void;
}
