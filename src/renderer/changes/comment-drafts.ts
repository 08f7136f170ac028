import { type DraftKind, defineDrafts, draftKey } from '../stores/drafts.ts';
import type { DiffLine } from './diff-lines.ts';

export interface CommentDraft {
  /** Unset while no comment is open. The line itself is held, so that a comment stays about it while the diff moves on. */
  place?: { at: number; line: DiffLine };
  text: string;
}

export const commentDrafts: DraftKind<CommentDraft> = defineDrafts<CommentDraft>('comment', { text: '' });

/** One comment at a time is written on a file's diff. */
export function commentKey(runId: number, turn: number, path: string): string {
  return draftKey('run', runId, `${turn} ${path}`);
}
