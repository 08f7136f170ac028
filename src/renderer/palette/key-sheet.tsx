import type { ReactNode } from 'react';
import { create } from 'zustand';
import { ACTION_IDS, COMMANDS, type CommandId, LOCAL_KEYS, SCREEN_IDS, type Shortcut } from '../../shared/commands.ts';
import { terminalShortcuts } from '../terminals/keys.ts';
import { Dialog } from '../ui/dialog.tsx';
import { IS_MAC, shortcutLabel } from '../ui/shortcut.ts';
import { Key } from '../ui/text.tsx';

const useKeySheet = create(() => ({ open: false }));

export function openKeySheet(): void {
  useKeySheet.setState({ open: true });
}

type Row = [does: string, ...keys: (Shortcut | string)[]];

function commandRows(ids: CommandId[]): Row[] {
  return ids.flatMap((id): Row[] => {
    const { label, shortcut, secondShortcut } = COMMANDS[id];
    return shortcut ? [[label, shortcut, ...(secondShortcut ? [secondShortcut] : [])]] : [];
  });
}

const TERMINAL = terminalShortcuts(IS_MAC);
const SECTIONS: Record<string, Row[]> = {
  Anywhere: commandRows(ACTION_IDS),
  Screens: commandRows(SCREEN_IDS),
  'On a card': [
    ['Allow once', LOCAL_KEYS.allow],
    ['Deny', LOCAL_KEYS.deny],
  ],
  'In New agent': [['Start it', LOCAL_KEYS.sendNow]],
  'In a pane': [
    ['Send, or queue behind the turn', 'Enter'],
    ['Steer the running turn', LOCAL_KEYS.sendNow],
    ['New line', 'Shift+Enter'],
    ['Interrupt the turn', 'Esc'],
    ['Deny, with your text as the reason', LOCAL_KEYS.deny],
    ['Earlier messages', '↑'],
    ['Name a file, or a command', '@', '/'],
    ['Find', LOCAL_KEYS.find],
    ['Fill the grid, or go back', LOCAL_KEYS.zoom],
  ],
  'In the list': [
    ['Move', '↑', '↓'],
    ['Pick several', 'Shift+↑', 'Shift+↓'],
    ['Pick all', { key: 'A' }],
    ['Rename', 'F2'],
    ['Archive', 'Delete'],
    ['Delete', 'Shift+Delete'],
  ],
  'In a terminal': [
    ['Copy', TERMINAL.copy],
    ['Paste', TERMINAL.paste],
    ['Find', TERMINAL.find],
    ['Move the focus out', 'Ctrl+Tab'],
  ],
};

export function KeySheet(): ReactNode {
  const { open } = useKeySheet();
  return (
    <Dialog wide title={COMMANDS.keySheet.label} open={open} onClose={() => useKeySheet.setState({ open: false })}>
      <div className="gap-8 sm:columns-2">
        {Object.entries(SECTIONS).map(([heading, rows]) => (
          <table key={heading} className="mb-3 w-full break-inside-avoid">
            <caption className="border-b pb-1 text-left text-xs font-medium text-muted">{heading}</caption>
            <tbody>
              {rows.map(([does, ...keys]) => (
                <tr key={does} className="*:pt-1">
                  <th scope="row" className="text-left font-normal">
                    {does}
                  </th>
                  <td className="space-x-1 text-right whitespace-nowrap">
                    {keys
                      .map((each) => (typeof each === 'string' ? each : shortcutLabel(each)))
                      .map((label) => (
                        <Key key={label}>{label}</Key>
                      ))}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        ))}
      </div>
      <p className="mt-3 text-xs text-muted">
        The command palette also has every button of the screen, the selected pane and the focused card.
        {!IS_MAC && ' In a terminal, Ctrl with a letter and no Shift goes to the program.'}
      </p>
    </Dialog>
  );
}
