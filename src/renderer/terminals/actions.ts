import { create } from 'zustand';
import { isAccountTerminal, type TerminalRequest } from '../../shared/terminal.ts';
import { call } from '../host/connection.ts';
import { showProviders, showScreen } from '../stores/navigation.ts';
import { rearrange, selectPane, usePanes } from '../stores/panes.ts';
import { focusTerminal, startTerminal, terminalPaneKey } from '../stores/terminals.ts';

/** `program` is a provider's id, or empty for a shell. */
export const useNewTerminal = create<{ open: boolean; program: string; target?: string }>(() => ({
  open: false,
  program: '',
}));

export function openNewTerminal(program = '', target?: string): void {
  useNewTerminal.setState({ open: true, program, target });
}

export function showTerminal(id: number): void {
  selectPane(terminalPaneKey(id));
  focusTerminal(id);
  showScreen('agents');
}

/** Opens a terminal and takes the person to it. */
export async function launchTerminal(request: TerminalRequest): Promise<void> {
  const terminal = await startTerminal(request);
  if (isAccountTerminal(terminal)) showProviders(terminal.target);
  else showTerminal(terminal.id);
}

export async function closeTerminal(id: number): Promise<void> {
  await call('terminals.close', { id });
  if (usePanes.getState().selected === terminalPaneKey(id)) rearrange({ selected: null, zoomed: false });
}
