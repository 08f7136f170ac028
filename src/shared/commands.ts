/** A key with Command on macOS and Control elsewhere. There are no bare keys, since people type while things move. */
export interface Shortcut {
  key: string;
  shift?: boolean;
}

export interface Command {
  label: string;
  shortcut?: Shortcut;
  /** In a terminal, Control with a letter belongs to the program, so some have a key with Shift and one without. */
  secondShortcut?: Shortcut;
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
export const REVIEW_CHANGES: Shortcut = { key: 'G', shift: true };

const ACTIONS = {
  newAgent: { label: 'New agent', shortcut: { key: 'N' } },
  newTerminal: { label: 'New terminal', shortcut: { key: 'T', shift: true } },
  nextNeed: { label: 'Next waiting, unread or ready to land', shortcut: NEXT_NEED, secondShortcut: { key: 'J' } },
  nextPane: { label: 'Next agent or terminal', shortcut: { key: ']', shift: true } },
  previousPane: { label: 'Previous agent or terminal', shortcut: { key: '[', shift: true } },
  reviewChanges: { label: 'Review the selected run’s changes', shortcut: REVIEW_CHANGES },
  findRun: { label: 'Filter runs', shortcut: { key: 'L', shift: true } },
  showArchived: { label: 'Show archived runs' },
  markAllRead: { label: 'Mark all runs as read' },
  archiveFinished: { label: 'Archive finished runs' },
  toggleList: { label: 'Hide or show the list', shortcut: { key: 'B' } },
  toggleInbox: { label: 'Hide or show the inbox', shortcut: { key: 'B', shift: true } },
  connect: { label: 'Connect an IDE' },
  palette: { label: 'Command palette', shortcut: { key: 'K' }, secondShortcut: { key: 'P', shift: true } },
  keySheet: { label: 'Keyboard shortcuts', shortcut: { key: '/' } },
  screenReader: { label: 'Turn screen reader mode on or off' },
} satisfies Record<string, Command>;

export type ScreenId = keyof typeof SCREENS;
export type ActionId = keyof typeof ACTIONS;
export type CommandId = ScreenId | ActionId;

export const ACTION_IDS = Object.keys(ACTIONS) as ActionId[];
export const SCREEN_IDS = Object.keys(SCREENS) as ScreenId[];

/** What the native menu, the palette and the keyboard all offer. */
export const COMMANDS: Record<CommandId, Command> = { ...ACTIONS, ...SCREENS };

/** Keys that act on the pane, card or box at hand. Whatever listens for one takes it from here, as the sheet does. */
export const LOCAL_KEYS = {
  find: { key: 'F' },
  zoom: { key: 'F', shift: true },
  allow: { key: 'Y', shift: true },
  deny: { key: 'D', shift: true },
  sendNow: { key: 'Enter' },
} satisfies Record<string, Shortcut>;
