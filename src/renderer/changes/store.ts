import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { showScreen } from '../stores/navigation.ts';

/** A run's id, or a comparison's. */
export type Reviewed = number | string;

export const useReviewed = create<{ shown: Reviewed | null }>()(
  persist((): { shown: Reviewed | null } => ({ shown: null }), { name: 'changes' }),
);

export function showChanges(shown: Reviewed): void {
  useReviewed.setState({ shown });
  showScreen('changes');
}
