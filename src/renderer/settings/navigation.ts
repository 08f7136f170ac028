import { create } from 'zustand';
import { showScreen } from '../stores/navigation.ts';

/** The id of an entry in the table of sections. */
export const useSection = create<{ id: string }>(() => ({ id: 'general' }));

export function showSettings(id: string): void {
  useSection.setState({ id });
  showScreen('settings');
}
