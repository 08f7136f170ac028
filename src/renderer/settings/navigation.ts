import { create } from 'zustand';
import { showScreen } from '../stores/navigation.ts';

export const SECTION_LABELS = {
  general: 'General',
  connect: 'Connect an IDE',
  access: 'Access and trust',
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
