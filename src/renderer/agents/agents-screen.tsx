import type { ReactNode } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { InboxColumn } from '../inbox/inbox-column.tsx';
import { useFoldedColumns } from '../stores/columns.ts';
import { SEPARATOR } from '../ui/separator.ts';
import { RunList } from './list/run-list.tsx';
import { PaneGrid } from './pane-grid.tsx';
import { InboxRail, ListRail } from './rails.tsx';

export function AgentsScreen(): ReactNode {
  const folded = useFoldedColumns();
  const panelIds = [...(folded.list ? [] : ['runs']), 'panes', ...(folded.inbox ? [] : ['inbox'])];
  const layout = useDefaultLayout({ id: 'agents', panelIds, onlySaveAfterUserInteractions: true });
  return (
    <>
      {folded.list && <ListRail />}
      <Group {...layout} className="min-w-0">
        {!folded.list && (
          <>
            <Panel id="runs" defaultSize="17.2%" minSize={180} maxSize={420}>
              <RunList />
            </Panel>
            <Separator aria-label="Resize the list of runs" className={SEPARATOR} />
          </>
        )}
        <Panel id="panes" minSize={300}>
          <PaneGrid />
        </Panel>
        {!folded.inbox && (
          <>
            <Separator aria-label="Resize the inbox" className={SEPARATOR} />
            <Panel id="inbox" defaultSize="24%" minSize={280}>
              <InboxColumn />
            </Panel>
          </>
        )}
      </Group>
      {folded.inbox && <InboxRail />}
    </>
  );
}
