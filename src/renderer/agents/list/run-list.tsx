import { Archive, Ellipsis, Search, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { FoldButton } from '../../panes/fold-button.tsx';
import { unfold } from '../../stores/columns.ts';
import { showScreen } from '../../stores/navigation.ts';
import { useRuns } from '../../stores/runs.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { moveFocus } from '../../ui/focus.ts';
import { useKeptScroll } from '../../ui/kept.ts';
import { Menu } from '../../ui/menu.tsx';
import { FoundRuns } from './found-runs.tsx';
import { onListKey } from './list-keys.ts';
import { clearPicks, pickedRuns, usePicks } from './picks.ts';
import { runActions } from './run-actions.ts';
import { RunGroups } from './run-groups.tsx';

const FILTER_ID = 'run-filter';

const useFilter = create(() => ({ text: '', onlyArchived: false }));
// What is no longer in sight must not be acted on.
useFilter.subscribe(clearPicks);

export function findRun(onlyArchived: boolean): void {
  useFilter.setState({ onlyArchived });
  showScreen('agents');
  unfold('list');
  moveFocus(`#${FILTER_ID}`);
}

function Toolbar(): ReactNode {
  const { text, onlyArchived } = useFilter();
  return (
    <div className="flex h-10 shrink-0 items-center gap-0.5 pr-1.5 pl-2">
      <label className="mr-0.5 flex h-6.5 min-w-0 flex-1 items-center gap-1.5 rounded-md bg-raised/60 px-1.5 outline-busy focus-within:outline-2">
        <Search size={13} className="shrink-0 text-muted" />
        <input
          id={FILTER_ID}
          aria-label="Filter runs"
          placeholder="Filter"
          spellCheck={false}
          maxLength={200}
          className="w-full min-w-0 outline-none placeholder:text-muted"
          value={text}
          onChange={({ target }) => useFilter.setState({ text: target.value })}
          onKeyDown={({ key }) => key === 'Escape' && useFilter.setState({ text: '', onlyArchived: false })}
        />
      </label>
      <IconButton
        icon={Archive}
        label="Archived runs"
        aria-pressed={onlyArchived}
        onClick={() => useFilter.setState({ onlyArchived: !onlyArchived })}
      />
      <FoldButton column="list" />
    </div>
  );
}

function PickBar(): ReactNode {
  usePicks();
  useRuns();
  const runs = pickedRuns();
  if (runs.length === 0) return null;
  return (
    <div className="flex shrink-0 items-center gap-1 border-t bg-panel py-1.5 pr-1.5 pl-3.5">
      <p role="status" className="flex-1 truncate">
        {runs.length} selected
      </p>
      <Menu
        trigger={
          <Button aria-label="Act on the selected runs">
            <Ellipsis size={14} />
          </Button>
        }
        items={runActions(runs)}
      />
      <IconButton icon={X} label="Select none" onClick={clearPicks} />
    </div>
  );
}

export function RunList(): ReactNode {
  const { text, onlyArchived } = useFilter();
  const isFinding = onlyArchived || text.trim() !== '';
  const scroller = useKeptScroll(isFinding ? 'found runs' : 'runs');
  return (
    <nav aria-label="Runs" className="@container flex h-full flex-col select-none" onKeyDown={onListKey}>
      <Toolbar />
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto pb-4 pl-2 [scrollbar-gutter:stable]">
        {isFinding ? <FoundRuns text={text} onlyArchived={onlyArchived} /> : <RunGroups />}
      </div>
      <PickBar />
    </nav>
  );
}
