import type { Terminal } from '@xterm/xterm';
import { call } from '../host/connection.ts';
import { attempt } from '../ui/toasts.tsx';

/** Copies the selection, or everything if there is none. */
export function copyOutput(terminal: Terminal): void {
  const whole = !terminal.hasSelection();
  if (whole) terminal.selectAll();
  attempt(call('desktop.copy', { text: terminal.getSelection().trimEnd() }));
  if (whole) terminal.clearSelection();
}
