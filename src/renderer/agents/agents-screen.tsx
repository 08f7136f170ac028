import type { ReactNode } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { InboxColumn } from '../inbox/inbox-column.tsx';
import { SEPARATOR } from '../ui/separator.ts';
import { PaneGrid } from './pane-grid.tsx';
import { RunList } from './run-list.tsx';

export function AgentsScreen(): ReactNode {
  const layout = useDefaultLayout({ id: 'agents', onlySaveAfterUserInteractions: true });
  return (
    <Group {...layout}>
      <Panel id="runs" defaultSize="17.2%" minSize={180} maxSize={420}>
        <RunList />
      </Panel>
      <Separator aria-label="Resize the list of runs" className={SEPARATOR} />
      <Panel id="panes" minSize={300}>
        <PaneGrid />
      </Panel>
      <Separator aria-label="Resize the inbox" className={SEPARATOR} />
      <Panel id="inbox" defaultSize="24%" minSize={280}>
        <InboxColumn />
      </Panel>
    </Group>
  );
}
