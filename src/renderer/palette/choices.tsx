import type { ReactNode } from 'react';
import { COMMANDS, type CommandId, SCREEN_IDS } from '../../shared/commands.ts';
import { hasEnded } from '../../shared/run.ts';
import { isAccountTerminal } from '../../shared/terminal.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { SECTION_IDS, SECTION_LABELS, showSettings } from '../stores/navigation.ts';
import { showRun } from '../stores/panes.ts';
import { useProviders } from '../stores/providers.ts';
import { useRuns } from '../stores/runs.ts';
import { changeSetting } from '../stores/settings.ts';
import { useTerminals } from '../stores/terminals.ts';
import { showTerminal } from '../terminals/actions.ts';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { shortcutLabel } from '../ui/shortcut.ts';
import { attempt } from '../ui/toasts.tsx';
import { runCommand } from './commands.ts';

export interface Choice {
  label: string;
  /** Shown after the label, and searched too. */
  detail?: string;
  mark?: ReactNode;
  keys?: string;
  choose(): void;
}

function commandChoice(id: CommandId): Choice {
  const { label, shortcut } = COMMANDS[id];
  return { label, keys: shortcut && shortcutLabel(shortcut), choose: () => runCommand(id) };
}

function runChoices(): Choice[] {
  const labels = new Map(useProviders.getState().list.map(({ id, label }) => [id, label]));
  return [...useRuns.getState().byId.values()]
    .sort((a, b) => Number(hasEnded(a.status)) - Number(hasEnded(b.status)) || b.id - a.id)
    .map(({ id, title, status, provider, cwd }) => ({
      label: title,
      detail: dotted(`#${id}`, labels.get(provider) ?? provider, cwd.split(/[\\/]/).at(-1), STATUS_LABELS[status]),
      mark: <Mark state={status} />,
      choose: () => attempt(showRun(id)),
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
  return {
    Actions: (['newAgent', 'newTerminal', 'nextCard', 'connect'] as const).map(commandChoice),
    'Go to': SCREEN_IDS.map(commandChoice),
    Runs: runChoices(),
    Terminals: terminalChoices(),
    Settings: settingChoices(),
  };
}
