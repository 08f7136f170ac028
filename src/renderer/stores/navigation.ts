import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import type { ScreenId } from '../../shared/commands.ts';

interface NavigationState {
  screen: ScreenId;
  newAgentOpen: boolean;
  paletteOpen: boolean;
}

export const useNavigation = create<NavigationState>()(
  persist((): NavigationState => ({ screen: 'agents', newAgentOpen: false, paletteOpen: false }), {
    name: 'navigation',
    storage: createJSONStorage(() => sessionStorage),
    partialize: ({ screen }) => ({ screen }),
  }),
);

export function showScreen(screen: ScreenId): void {
  useNavigation.setState({ screen });
}

export function openNewAgent(): void {
  useNavigation.setState({ newAgentOpen: true });
}
