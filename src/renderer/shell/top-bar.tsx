import { Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { COMMANDS, type CommandId, SCREEN_IDS, type ScreenId } from '../../shared/commands.ts';
import { runCommand } from '../palette/commands.ts';
import { useApprovals } from '../stores/approvals.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { shortcutLabel } from '../ui/shortcut.ts';

function running(id: CommandId): Pick<ComponentProps<'button'>, 'title' | 'onClick'> {
  const { label, shortcut } = COMMANDS[id];
  return { title: shortcut && `${label} (${shortcutLabel(shortcut)})`, onClick: () => runCommand(id) };
}

function WaitingCount(): ReactNode {
  const count = useApprovals(({ pending }) => pending.length);
  if (count === 0) return null;
  return (
    <span className="min-w-5 rounded-full bg-ask px-1.5 text-xs font-semibold text-window">
      {count}
      <span className="sr-only"> waiting</span>
    </span>
  );
}

export function TopBar({ current }: { current: ScreenId }): ReactNode {
  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b px-3.5 select-none">
      <h1 className="shrink-0 text-[15px] font-semibold max-[860px]:sr-only xl:w-56">Belay</h1>
      <nav aria-label="Screens" className="flex min-w-0 flex-1 overflow-x-auto lg:gap-1">
        {SCREEN_IDS.map((id) => (
          <button
            key={id}
            type="button"
            aria-current={id === current ? 'page' : undefined}
            className={`flex items-center gap-1.5 rounded-md px-2 py-1 lg:px-3 ${id === current ? 'bg-raised text-ink' : 'text-muted hover:text-ink'}`}
            {...running(id)}
          >
            {COMMANDS[id].label}
            {id === 'approvals' && <WaitingCount />}
          </button>
        ))}
      </nav>
      <IconButton icon={Search} label={COMMANDS.palette.label} {...running('palette')} />
      <Button className="max-[800px]:hidden" {...running('newTerminal')}>
        New terminal
      </Button>
      <Button look="primary" {...running('newAgent')}>
        New agent
      </Button>
    </header>
  );
}
