import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';

interface NavigationState {
  /** The id of an entry in the table of screens. */
  screen: string;
  newAgentOpen: boolean;
}

export const useNavigation = create<NavigationState>()(
  persist((): NavigationState => ({ screen: 'agents', newAgentOpen: false }), {
    name: 'navigation',
    storage: createJSONStorage(() => sessionStorage),
    partialize: ({ screen }) => ({ screen }),
  }),
);

export function showScreen(screen: string): void {
  useNavigation.setState({ screen });
}

export function openNewAgent(): void {
  useNavigation.setState({ newAgentOpen: true });
}
