import type { ReactNode } from 'react';
import { openNewAgent, showScreen } from '../stores/navigation.ts';
import { openNewTerminal } from '../terminals/actions.ts';
import { Button } from '../ui/button.tsx';
import { shortcutLabel, useShortcut } from '../ui/shortcut.ts';
import { SCREENS, type Screen } from './screens.tsx';

const NEW_AGENT = { key: 'N' };
const NEW_TERMINAL = { key: 'T', shift: true };

function Tab({ screen, number, current }: { screen: Screen; number: number; current: boolean }): ReactNode {
  const { id, label, Badge } = screen;
  const shortcut = { key: String(number) };
  useShortcut(shortcut, () => showScreen(id));
  return (
    <button
      type="button"
      aria-current={current ? 'page' : undefined}
      title={shortcutLabel(shortcut)}
      className={`flex items-center gap-1.5 rounded-md px-3 py-1 ${current ? 'bg-raised text-ink' : 'text-muted hover:text-ink'}`}
      onClick={() => showScreen(id)}
    >
      {label}
      {Badge && <Badge />}
    </button>
  );
}

export function TopBar({ current }: { current: Screen }): ReactNode {
  useShortcut(NEW_AGENT, openNewAgent);
  useShortcut(NEW_TERMINAL, openNewTerminal);
  return (
    <header className="flex h-11 shrink-0 items-center border-b px-3.5 select-none">
      <h1 className="w-24 text-[15px] font-semibold lg:w-58">Belay</h1>
      <nav aria-label="Screens" className="flex flex-1 gap-1">
        {SCREENS.map((screen, index) => (
          <Tab key={screen.id} screen={screen} number={index + 1} current={screen === current} />
        ))}
      </nav>
      <Button className="mr-2" title={shortcutLabel(NEW_TERMINAL)} onClick={() => openNewTerminal()}>
        New terminal
      </Button>
      <Button look="primary" title={shortcutLabel(NEW_AGENT)} onClick={openNewAgent}>
        New agent
      </Button>
    </header>
  );
}
