import { create } from 'zustand';
import type { TerminalColors, TerminalInfo, TerminalRequest } from '../../shared/terminal.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';
import { claimFocus } from '../ui/focus.ts';
import { themeValue } from '../xterm/terminal-view.ts';

interface TerminalsState {
  list: TerminalInfo[];
  /** The terminal that the person has just asked for, which takes the keyboard once it is shown. */
  wantsFocus: number | null;
}

export const useTerminals = create<TerminalsState>(() => ({ list: [], wantsFocus: null }));

export function terminalPaneKey(id: number): string {
  return `terminal:${id}`;
}

async function refresh(): Promise<void> {
  useTerminals.setState({ list: await call('terminals.list') });
}

export function followTerminals(): void {
  void follow(['terminals'], refresh);
}

export function themeColors(): TerminalColors {
  // The build shortens `#ffffff` to `#fff`.
  const color = (name: string): string => themeValue(name).replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3');
  return { foreground: color('color-ink'), background: color('color-panel') };
}

export function focusTerminal(id: number): void {
  claimFocus();
  useTerminals.setState({ wantsFocus: id });
}

export async function startTerminal(request: TerminalRequest): Promise<TerminalInfo> {
  const terminal = await call('terminals.open', { request, colors: themeColors() });
  await refresh();
  focusTerminal(terminal.id);
  return terminal;
}
