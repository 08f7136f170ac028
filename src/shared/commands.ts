/** A key with Command on macOS and Control elsewhere. There are no bare keys, since people type while things move. */
export interface Shortcut {
  key: string;
  shift?: boolean;
}

export interface Command {
  label: string;
  shortcut?: Shortcut;
}

/** In the order of their tabs. */
const SCREENS = {
  agents: { label: 'Agents', shortcut: { key: '1' } },
  approvals: { label: 'Approvals', shortcut: { key: '2' } },
  graph: { label: 'Graph', shortcut: { key: '3' } },
  changes: { label: 'Changes', shortcut: { key: '4' } },
  history: { label: 'History', shortcut: { key: '5' } },
  providers: { label: 'Providers', shortcut: { key: '6' } },
  settings: { label: 'Settings', shortcut: { key: ',' } },
} satisfies Record<string, Command>;

/** With Shift, since in a terminal Ctrl+J is Enter. */
export const NEXT_NEED: Shortcut = { key: 'J', shift: true };

const ACTIONS = {
  newAgent: { label: 'New agent', shortcut: { key: 'N' } },
  newTerminal: { label: 'New terminal', shortcut: { key: 'T', shift: true } },
  nextNeed: { label: 'Next waiting, unread or ready to land', shortcut: NEXT_NEED },
  findRun: { label: 'Filter runs', shortcut: { key: 'L', shift: true } },
  showArchived: { label: 'Show archived runs' },
  markAllRead: { label: 'Mark all runs as read' },
  archiveFinished: { label: 'Archive finished runs' },
  toggleList: { label: 'Hide or show the list', shortcut: { key: 'B' } },
  toggleInbox: { label: 'Hide or show the inbox', shortcut: { key: 'B', shift: true } },
  connect: { label: 'Connect an IDE' },
  palette: { label: 'Command palette', shortcut: { key: 'K' } },
} satisfies Record<string, Command>;

export type ScreenId = keyof typeof SCREENS;
export type ActionId = keyof typeof ACTIONS;
export type CommandId = ScreenId | ActionId;

export const ACTION_IDS = Object.keys(ACTIONS) as ActionId[];
export const SCREEN_IDS = Object.keys(SCREENS) as ScreenId[];

/** What the native menu, the palette and the keyboard all offer. */
export const COMMANDS: Record<CommandId, Command> = { ...ACTIONS, ...SCREENS };
