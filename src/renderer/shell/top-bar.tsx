import { Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { COMMANDS, type CommandId, SCREEN_IDS, type ScreenId } from '../../shared/commands.ts';
import { runCommand } from '../palette/commands.ts';
import { useApprovals } from '../stores/approvals.ts';
import { Button } from '../ui/button.tsx';
import { shortcutLabel } from '../ui/shortcut.ts';

function running(id: CommandId): Pick<ComponentProps<'button'>, 'title' | 'onClick'> {
  const { label, shortcut } = COMMANDS[id];
  return { title: shortcut && `${label} (${shortcutLabel(shortcut)})`, onClick: () => runCommand(id) };
}

/** Over the tab's corner, so that no tab moves when it appears. */
function WaitingCount(): ReactNode {
  const count = useApprovals(({ pending }) => pending.length);
  if (count === 0) return null;
  return (
    <span className="absolute -top-1 -right-1.5 z-1 min-w-4 rounded-full bg-ask px-1 text-[10.5px] leading-4 font-semibold text-window">
      {count}
      <span className="sr-only"> waiting</span>
    </span>
  );
}

/** It looks like a search box where there is room. */
function PaletteButton(): ReactNode {
  const { label, shortcut } = COMMANDS.palette;
  return (
    <button
      type="button"
      aria-label={label}
      className="flex shrink-0 items-center gap-2 rounded-md p-1.5 text-muted hover:text-ink min-[1380px]:border min-[1380px]:border-edge min-[1380px]:px-2.5 min-[1380px]:py-1"
      {...running('palette')}
    >
      <Search size={14} />
      <span className="pr-4 max-[1380px]:hidden">Search or run a command</span>
      <span className="text-xs max-[1380px]:hidden">{shortcut && shortcutLabel(shortcut)}</span>
    </button>
  );
}

export function TopBar({ current }: { current: ScreenId }): ReactNode {
  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b px-3.5 select-none">
      <h1 className="shrink-0 text-[15px] font-semibold max-[860px]:sr-only xl:w-56">Belay</h1>
      <nav aria-label="Screens" className="flex min-w-0 flex-1 overflow-x-auto py-1.5 lg:gap-1">
        {SCREEN_IDS.map((id) => (
          <button
            key={id}
            type="button"
            aria-current={id === current ? 'page' : undefined}
            className={`relative rounded-md px-2 py-1 lg:px-3 ${id === current ? 'bg-raised text-ink' : 'text-muted hover:text-ink'}`}
            {...running(id)}
          >
            {COMMANDS[id].label}
            {id === 'approvals' && <WaitingCount />}
          </button>
        ))}
      </nav>
      <PaletteButton />
      <Button className="max-[800px]:hidden" {...running('newTerminal')}>
        New terminal
      </Button>
      <Button look="primary" {...running('newAgent')}>
        New agent
      </Button>
    </header>
  );
}
