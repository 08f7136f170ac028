import {
  type ActionId,
  COMMANDS,
  type CommandId,
  SCREEN_IDS,
  type ScreenId,
  type Shortcut,
} from '../../shared/commands.ts';
import { archiveFinished, markAllRead } from '../agents/list/run-actions.ts';
import { findRun } from '../agents/list/run-list.tsx';
import { showNextNeed } from '../attention/next-need.ts';
import { type Column, toggleColumn, unfold } from '../stores/columns.ts';
import { openNewAgent, showScreen, showSettings, useNavigation } from '../stores/navigation.ts';
import { openNewTerminal } from '../terminals/actions.ts';
import { isShortcut } from '../ui/shortcut.ts';

/** In a terminal, Control with a letter belongs to the program, so these have a key with Shift and one without. */
const SECOND_KEYS: Partial<Record<CommandId, Shortcut>> = {
  palette: { key: 'P', shift: true },
  nextNeed: { key: 'J' },
};

/** From another screen, where the column is not in sight, it can only be meant to show. */
function toggle(column: Column): void {
  if (useNavigation.getState().screen === 'agents') toggleColumn(column);
  else unfold(column);
  showScreen('agents');
}

const ACTIONS: Record<ActionId, () => void> = {
  newAgent: openNewAgent,
  newTerminal: () => openNewTerminal(),
  connect: () => showSettings('connect'),
  palette: () => useNavigation.setState({ paletteOpen: true }),
  nextNeed: showNextNeed,
  findRun: () => findRun(false),
  showArchived: () => findRun(true),
  markAllRead,
  archiveFinished: () => archiveFinished(),
  toggleList: () => toggle('list'),
  toggleInbox: () => toggle('inbox'),
};

const isScreen = (id: CommandId): id is ScreenId => SCREEN_IDS.some((screen) => screen === id);

export function runCommand(id: CommandId): void {
  if (isScreen(id)) showScreen(id);
  else ACTIONS[id]();
}

function commandOfKey(event: KeyboardEvent): CommandId | undefined {
  const ids = Object.keys(COMMANDS) as CommandId[];
  return ids.find((id) => [COMMANDS[id].shortcut, SECOND_KEYS[id]].some((keys) => keys && isShortcut(event, keys)));
}

/** Runs the commands that come from the keyboard and from the native menu. */
export function followCommands(): void {
  window.addEventListener('keydown', (event) => {
    const id = commandOfKey(event);
    if (!id) return;
    event.preventDefault();
    runCommand(id);
  });
  window.addEventListener('message', ({ source, data }) => {
    if (source === window && data?.command) runCommand(data.command);
  });
}
