import { call } from '../host/connection.ts';
import type { Reviewing } from './use-review.ts';

const NAMED_FILES = 20;

/** Applies what is on show. A conflict is thrown, with its files. */
export async function applyReviewed(id: number, { review, reload }: Reviewing): Promise<void> {
  const { conflicts } = await call('worktrees.apply', { id, tree: review?.sets[0]?.tree ?? '' }).finally(reload);
  if (conflicts.length === 0) return;
  const more = conflicts.length > NAMED_FILES ? [`and ${conflicts.length - NAMED_FILES} more`] : [];
  const files = [...conflicts.slice(0, NAMED_FILES), ...more].join('\n');
  throw new Error(
    `Nothing was applied, because your checkout has other changes in the same places:\n${files}\nUndo those, or keep the branch and merge it yourself.`,
  );
}
