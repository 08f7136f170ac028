import { z } from 'zod';

/** The numbers in a hunk's `@@` line. */
const Range = z.strictObject({ start: z.number().int().min(0), lines: z.number().int().min(0) });
export const HunkRange = z.strictObject({ before: Range, after: Range });
export type HunkRange = z.infer<typeof HunkRange>;

export interface UndoFile {
  /** From the top of the repository, with forward slashes. */
  path: string;
  /** What is done to the file as it is now. */
  effect: 'change' | 'delete' | 'restore';
  /** No edit tool of the agent named it, so a command changed it, or a person during the turn. */
  unnamed: boolean;
  conflict: boolean;
  leftOut: boolean;
  /** Masked hunks, from the file as it is now. Empty if it is binary, conflicts or is left out. */
  diff: string;
}

/** What an undo, a redo or a revert would do to the files as they are now. */
export interface UndoPlan {
  /** Oldest first. 0 stands for a worktree's whole diff. */
  turns: number[];
  files: UndoFile[];
  /** The files whose later changes are in the way. With any, nothing is changed. */
  conflicts: string[];
  /** Sentences on what these turns did that stays as it is. */
  cannotRestore: string[];
  /** Changes whenever the outcome would. */
  version: string;
}

export interface UndoResult extends UndoPlan {
  applied: boolean;
}

export type UndoKind = 'undo' | 'revert' | 'redo';

/** An undo or a revert that is in effect. */
export interface UndoSummary {
  id: number;
  kind: UndoKind;
  turns: number[];
  paths: string[];
}

export interface UndoState {
  /** The turns that changed files and still have their checkpoints, oldest first. */
  turns: { turn: number; undone: boolean }[];
  /** Oldest first. */
  inEffect: UndoSummary[];
}

export const NEVER_UNDONE =
  'Files that Git ignores, files outside the repository, and Git’s own index and branches are never undone.';

export function nameTurns(turns: number[]): string {
  if (turns.includes(0)) return 'the worktree';
  return turns.length === 1 ? `turn ${turns[0]}` : `turns ${turns[0]} to ${turns.at(-1)}`;
}
