import { type ActionId, COMMANDS, type CommandId, SCREEN_IDS, type ScreenId } from '../../shared/commands.ts';
import { showNextNeed } from '../agents/attention/next-need.ts';
import { archiveFinished, markAllRead } from '../agents/list/run-actions.ts';
import { findRun } from '../agents/list/run-list.tsx';
import { showChanges } from '../changes/store.ts';
import { type Column, toggleColumn, unfold } from '../stores/columns.ts';
import { openNewAgent, showScreen, showSettings, useNavigation } from '../stores/navigation.ts';
import { selectedRun } from '../stores/panes.ts';
import { openNewTerminal } from '../terminals/actions.ts';
import { toggleScreenReader } from '../ui/screen-reader-mode.ts';
import { isShortcut } from '../ui/shortcut.ts';
import { openKeySheet } from './key-sheet.tsx';
import { stepThroughPanes } from './step-panes.ts';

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
  nextPane: () => stepThroughPanes(1),
  previousPane: () => stepThroughPanes(-1),
  reviewChanges() {
    const run = selectedRun();
    if (run) showChanges(run.id);
    else showScreen('changes');
  },
  keySheet: openKeySheet,
  screenReader: toggleScreenReader,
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
  return ids.find((id) =>
    [COMMANDS[id].shortcut, COMMANDS[id].secondShortcut].some((keys) => keys && isShortcut(event, keys)),
  );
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
