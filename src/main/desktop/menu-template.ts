import type { MenuItemConstructorOptions as Item } from 'electron';
import { COMMANDS, type CommandId, SCREEN_IDS } from '../../shared/commands.ts';

const LINE: Item = { type: 'separator' };
const roles = (...names: Item['role'][]): Item[] => names.map((role) => ({ role }));

export function menuTemplate(platform: NodeJS.Platform, run: (id: CommandId) => void): Item[] {
  function item(id: CommandId): Item {
    const { label, shortcut } = COMMANDS[id];
    const accelerator = shortcut && `CmdOrCtrl+${shortcut.shift ? 'Shift+' : ''}${shortcut.key}`;
    // The page listens for the keys itself, so that a terminal can keep those that its program needs.
    return { id, label, accelerator, registerAccelerator: false, click: () => run(id) };
  }
  const start = [item('newAgent'), item('newTerminal'), LINE, item('connect')];
  const macApp = [
    ...roles('about'),
    LINE,
    item('settings'),
    LINE,
    ...roles('services', 'hide', 'hideOthers', 'unhide'),
  ];
  const first: Item[] =
    platform === 'darwin'
      ? [
          { label: 'Belay', submenu: [...macApp, LINE, { role: 'quit' }] },
          { label: 'File', submenu: [...start, LINE, { role: 'close' }] },
        ]
      : [{ label: '&File', submenu: [...start, item('settings'), LINE, { role: 'quit', accelerator: 'Ctrl+Q' }] }];
  const screens = SCREEN_IDS.filter((id) => id !== 'settings').map(item);
  const moves = (['palette', 'nextNeed', 'nextPane', 'previousPane'] as const).map(item);
  const runs = (['reviewChanges', 'findRun', 'showArchived', 'markAllRead', 'archiveFinished'] as const).map(item);
  const help = [item('keySheet'), item('screenReader'), ...(platform === 'darwin' ? [] : roles('about'))];
  return [
    ...first,
    { role: 'editMenu' },
    { role: 'viewMenu' },
    {
      label: '&Go',
      submenu: [...moves, LINE, ...screens, LINE, item('toggleList'), item('toggleInbox')],
    },
    { label: '&Runs', submenu: runs },
    { role: 'windowMenu' },
    { role: 'help', label: '&Help', submenu: help },
  ];
}
