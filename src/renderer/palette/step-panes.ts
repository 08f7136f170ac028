import { openPanes, showRun, showWatched, usePanes } from '../stores/panes.ts';
import { showTerminal } from '../terminals/actions.ts';
import { moveFocus } from '../ui/focus.ts';
import { announce, attempt } from '../ui/toasts.tsx';

/** Goes round every open pane, in the grid or not. The order is that of starting, since the list's order keeps changing. */
export function stepThroughPanes(step: 1 | -1): void {
  const { selected } = usePanes.getState();
  const keys = openPanes(selected).map(({ key }) => key);
  const at = keys.indexOf(selected ?? '');
  const next = at < 0 ? keys.at(step === 1 ? 0 : -1) : keys.at((at + step) % keys.length);
  const [kind, id] = next?.split(':') ?? [];
  if (kind === 'run') attempt(showRun(Number(id)));
  else if (kind === 'terminal') showTerminal(Number(id));
  else if (kind === 'watched') {
    showWatched(Number(id));
    moveFocus(`[data-pane="${next}"] [role="log"]`);
  } else announce('No agent or terminal is open.');
}
