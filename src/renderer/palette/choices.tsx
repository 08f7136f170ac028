import { ACTION_IDS, COMMANDS, type CommandId, SCREEN_IDS } from '../../shared/commands.ts';
import { hasEnded, shownStatus } from '../../shared/run-status.ts';
import { isAccountTerminal } from '../../shared/terminal.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { pickedRuns } from '../agents/list/picks.ts';
import { runActions } from '../agents/list/run-actions.ts';
import { projectOf } from '../agents/list/run-tree.ts';
import { SECTION_IDS, SECTION_LABELS, showSettings } from '../stores/navigation.ts';
import { selectedRun, showRun } from '../stores/panes.ts';
import { useProviders } from '../stores/providers.ts';
import { useRuns } from '../stores/runs.ts';
import { changeSetting } from '../stores/settings.ts';
import { useTerminals } from '../stores/terminals.ts';
import { showTerminal } from '../terminals/actions.ts';
import { counted, dotted, folderName } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { shortcutLabel } from '../ui/shortcut.ts';
import { attempt } from '../ui/toasts.tsx';
import type { Choice } from './choice.ts';
import { runCommand } from './commands.ts';
import { controlChoices } from './controls.ts';

export const AT_HAND = 'Here';

function commandChoice(id: CommandId): Choice {
  const { label, shortcut } = COMMANDS[id];
  return { label, keys: shortcut && shortcutLabel(shortcut), choose: () => runCommand(id) };
}

function runChoices(): Choice[] {
  const labels = new Map(useProviders.getState().list.map(({ id, label }) => [id, label]));
  return [...useRuns.getState().byId.values()]
    .sort((a, b) => Number(hasEnded(a.status)) - Number(hasEnded(b.status)) || b.id - a.id)
    .map((run) => ({
      label: run.title,
      detail: dotted(
        `#${run.id}`,
        labels.get(run.provider) ?? run.provider,
        folderName(projectOf(run).cwd),
        STATUS_LABELS[shownStatus(run)],
      ),
      mark: <Mark state={shownStatus(run)} />,
      choose: () => attempt(showRun(run.id)),
    }));
}

/** For the runs that are picked in the list, or else the selected pane's. */
function selectionChoices(): Choice[] {
  const [picked, selected] = [pickedRuns(), selectedRun()];
  const runs = picked.length > 0 || !selected ? picked : [selected];
  const detail = runs.length === 1 ? `run ${runs[0]?.id}` : counted(runs.length, 'run');
  return runActions(runs).map(({ label, isDestructive, onSelect }) => ({
    label,
    detail,
    isDestructive,
    choose: onSelect,
  }));
}

function terminalChoices(): Choice[] {
  return useTerminals
    .getState()
    .list.filter((terminal) => !isAccountTerminal(terminal))
    .map(({ id, title, cwd }) => ({ label: title, detail: cwd, choose: () => showTerminal(id) }));
}

function settingChoices(): Choice[] {
  const themes = (['system', 'light', 'dark'] as const).map((theme) => ({
    label: `Use the ${theme} theme`,
    choose: () => attempt(changeSetting('theme', () => theme)),
  }));
  const sections = SECTION_IDS.filter((id) => id !== 'connect').map((id) => ({
    label: SECTION_LABELS[id],
    detail: 'Settings',
    choose: () => showSettings(id),
  }));
  return [...sections, ...themes];
}

/** By heading. Taken once as the palette opens, so that nothing moves under the cursor. */
export function currentChoices(): Record<string, Choice[]> {
  const selection = selectionChoices();
  const actions = ACTION_IDS.filter((id) => id !== 'palette').map(commandChoice);
  const offered = new Set([...selection, ...actions].map(({ label }) => label));
  return {
    // Before the actions, so that “archive” means this run and not all.
    Selected: selection,
    Actions: actions,
    [AT_HAND]: controlChoices().filter(({ label }) => !offered.has(label)),
    'Go to': SCREEN_IDS.map(commandChoice),
    Runs: runChoices(),
    Terminals: terminalChoices(),
    Settings: settingChoices(),
  };
}
