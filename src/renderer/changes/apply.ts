import { describeBranch, type Worktree } from '../../shared/changes.ts';
import { call } from '../host/connection.ts';
import type { Reviewing } from './use-review.ts';

const NAMED_FILES = 20;

/** The files that Git ignores in the worktree on show, which go with it. */
export function ignoredIn({ review }: Reviewing): string[] {
  return review?.sets[0]?.ignored ?? [];
}

/** The branch that Apply would change, in words. */
export function destinationOf({ review }: Reviewing): string {
  return review?.checkoutBranch === undefined ? 'checkout' : describeBranch(review.checkoutBranch);
}

export function isOtherBranch({ baseBranch }: Worktree, { review }: Reviewing): boolean {
  return baseBranch !== undefined && review?.checkoutBranch !== undefined && review.checkoutBranch !== baseBranch;
}

export function keepReviewed(id: number, reviewing: Reviewing): Promise<void> {
  return call('worktrees.keep', { id, deleting: ignoredIn(reviewing) }).finally(reviewing.reload);
}

/** Applies what is on show, to the branch on show. A conflict is thrown, with its files. */
export async function applyReviewed(id: number, reviewing: Reviewing, bringBack?: boolean): Promise<void> {
  const { review, reload } = reviewing;
  const shown = { tree: review?.sets[0]?.tree ?? '', onto: review?.checkoutBranch, bringBack };
  const { conflicts } = await call('worktrees.apply', { id, ...shown }).finally(reload);
  if (conflicts.length === 0) return;
  const more = conflicts.length > NAMED_FILES ? [`and ${conflicts.length - NAMED_FILES} more`] : [];
  const files = [...conflicts.slice(0, NAMED_FILES), ...more].join('\n');
  throw new Error(
    `Nothing was applied, because your checkout has other changes in the same places:\n${files}\nUndo those, or commit them and use Update, which hands the conflicts to the agent.`,
  );
}
