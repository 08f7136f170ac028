import { create } from 'zustand';
import { showScreen } from '../stores/navigation.ts';

/** Whose CLIs the Providers screen shows. Unset for this computer. */
export const useShownMachine = create<{ target?: string }>(() => ({}));

export function showProviders(target: string | undefined): void {
  useShownMachine.setState({ target });
  showScreen('providers');
}
