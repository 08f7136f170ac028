import { flushSync } from 'react-dom';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';

/** The columns beside the grid. */
export type Column = 'list' | 'inbox';

export const useFoldedColumns = create<Record<Column, boolean>>()(
  persist((): Record<Column, boolean> => ({ list: false, inbox: false }), { name: 'folded-columns' }),
);

export function toggleColumn(column: Column): void {
  useFoldedColumns.setState((folded) => ({ [column]: !folded[column] }));
}

/** At once, so that the caller can focus something in it. */
export function unfold(column: Column): void {
  flushSync(() => useFoldedColumns.setState({ [column]: false }));
}
