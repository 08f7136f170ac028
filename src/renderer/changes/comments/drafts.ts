import { create } from 'zustand';
import { type DraftKind, defineDrafts, draftKey } from '../../stores/drafts.ts';
import type { DiffFile } from '../diff/model.ts';
import type { Anchor, Note } from './notes.ts';

interface ReviewDraft {
  comments: Note[];
  /** The ids of findings: those that were sent or dismissed. */
  settled: string[];
}

export const reviewDrafts: DraftKind<ReviewDraft> = defineDrafts<ReviewDraft>('review', { comments: [], settled: [] });

/** What is to be sent: the text of each comment, and of each finding that is chosen. */
export const noteTexts: DraftKind<{ byId: Record<string, string> }> = defineDrafts('note texts', { byId: {} });

/** The comment that is being written. Its box may scroll out of the page and back. */
export const useEditing = create<{ id?: string; wantsFocus?: boolean }>(() => ({}));

export function reviewKey(runId: number): string {
  return draftKey('run', runId);
}

export function editComment(id: string | undefined): void {
  useEditing.setState({ id, wantsFocus: true });
}

export function addComment(runId: number, { path, set }: DiffFile, anchor: Anchor): void {
  const key = reviewKey(runId);
  const { byId } = noteTexts.get(key);
  const id = crypto.randomUUID();
  const written = reviewDrafts.get(key).comments.filter((comment) => byId[comment.id]?.trim());
  reviewDrafts.edit(key, { comments: [...written, { id, path, turn: set.turn, anchor }] });
  editComment(id);
}

/** Without a text, those notes are not sent. */
export function setTexts(runId: number, texts: [id: string, text: string | undefined][]): void {
  const key = reviewKey(runId);
  const all = Object.entries({ ...noteTexts.get(key).byId, ...Object.fromEntries(texts) });
  noteTexts.edit(key, {
    byId: Object.fromEntries(all.flatMap(([id, text]) => (text === undefined ? [] : [[id, text]]))),
  });
}

export function removeNotes(runId: number, notes: Note[]): void {
  const key = reviewKey(runId);
  const { comments, settled } = reviewDrafts.get(key);
  reviewDrafts.edit(key, {
    comments: comments.filter((comment) => !notes.some(({ id }) => id === comment.id)),
    settled: [...settled, ...notes.flatMap(({ id, finding }) => (finding ? id : []))],
  });
  setTexts(
    runId,
    notes.map(({ id }) => [id, undefined]),
  );
}
