import { useMemo } from 'react';
import type { ReviewByAgent } from '../review/use-reviews.ts';
import { reviewDrafts, reviewKey } from './drafts.ts';
import type { Note } from './notes.ts';

/** The findings that are still open, and the person's unsent comments. */
export function useNotes(runId: number, reviews: ReviewByAgent[]): Note[] {
  const { comments, settled } = reviewDrafts.use(reviewKey(runId));
  return useMemo(
    () => [...reviews.flatMap(({ notes }) => notes.filter(({ id }) => !settled.includes(id))), ...comments],
    [reviews, comments, settled],
  );
}
