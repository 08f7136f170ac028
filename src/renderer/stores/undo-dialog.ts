import { create } from 'zustand';

/** Without a turn, the last that changed files and is not undone. */
export interface UndoTarget {
  id: number;
  turn?: number;
  redo?: boolean;
}

export const useUndoDialog = create<{ target: UndoTarget | null }>(() => ({ target: null }));

export function openUndo(target: UndoTarget): void {
  useUndoDialog.setState({ target });
}

export function closeUndo(): void {
  useUndoDialog.setState({ target: null });
}
