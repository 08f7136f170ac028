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

export function closeNewAgent(): void {
  useNavigation.setState({ newAgentOpen: false });
}

export const SECTION_LABELS = {
  general: 'General',
  connect: 'Connect an IDE',
  watch: 'Your terminals',
  phone: 'Phone',
  access: 'Access and trust',
  projects: 'Projects',
  limits: 'Limits',
  agents: 'Agent programs',
  targets: 'Targets',
  history: 'History and privacy',
};

export type SectionId = keyof typeof SECTION_LABELS;
export const SECTION_IDS = Object.keys(SECTION_LABELS) as SectionId[];

export const useSection = create<{ id: SectionId }>(() => ({ id: 'general' }));

export function showSettings(id: SectionId): void {
  useSection.setState({ id });
  showScreen('settings');
}

/** Whose CLIs the Providers screen shows. Unset for this computer. */
export const useShownMachine = create<{ target?: string }>(() => ({}));

export function showProviders(target: string | undefined): void {
  useShownMachine.setState({ target });
  showScreen('providers');
}
