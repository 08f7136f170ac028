import { PanelLeftClose, PanelLeftOpen, PanelRightClose, PanelRightOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { COMMANDS } from '../../shared/commands.ts';
import { type Column, toggleColumn, useFoldedColumns } from '../stores/columns.ts';
import { IconButton } from '../ui/button.tsx';
import { moveFocus } from '../ui/focus.ts';
import { shortcutLabel } from '../ui/shortcut.ts';

const COLUMNS = {
  list: { command: COMMANDS.toggleList, open: PanelLeftOpen, close: PanelLeftClose },
  inbox: { command: COMMANDS.toggleInbox, open: PanelRightOpen, close: PanelRightClose },
};

export function FoldButton({ column }: { column: Column }): ReactNode {
  const isFolded = useFoldedColumns((folded) => folded[column]);
  const { command, open, close } = COLUMNS[column];
  const label = `${isFolded ? 'Show' : 'Hide'} the ${column}`;
  function toggle(): void {
    toggleColumn(column);
    // The column and its rail each have a button of their own.
    moveFocus(`#fold-${column}[aria-expanded=${isFolded}]`);
  }
  return (
    <IconButton
      id={`fold-${column}`}
      icon={isFolded ? open : close}
      label={label}
      title={command.shortcut && `${label} (${shortcutLabel(command.shortcut)})`}
      aria-expanded={!isFolded}
      onClick={toggle}
    />
  );
}
