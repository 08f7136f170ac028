import { Archive, Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { IconButton } from '../../ui/button.tsx';
import { ContextMenu, Menu, type MenuItem } from '../../ui/menu.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { subjectsOf } from './picks.ts';
import { archiveRuns, runActions } from './run-actions.ts';

/** Gives a run's row its menu, and buttons under the pointer. The keyboard has the menu key, so Tab passes them by. */
export function RowFrame({ run, children }: { run: RunSummary; children: ReactNode }): ReactNode {
  const items = (): MenuItem[] => runActions(subjectsOf(run));
  return (
    <ContextMenu
      items={items}
      area={
        <div data-run={run.id} className="group/row relative">
          {children}
          <div className="invisible absolute top-0.5 right-0.5 flex rounded-md border bg-panel group-hover/row:visible has-data-popup-open:visible">
            {isResting(run.status) && !run.archived && (
              <IconButton icon={Archive} label="Archive" tabIndex={-1} onClick={() => attempt(archiveRuns([run]))} />
            )}
            <Menu trigger={<IconButton icon={Ellipsis} label="Actions" tabIndex={-1} />} items={items} />
          </div>
        </div>
      }
    />
  );
}
