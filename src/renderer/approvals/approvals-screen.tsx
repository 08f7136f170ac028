import { Tabs } from '@base-ui/react/tabs';
import type { ReactNode } from 'react';
import { WaitingList } from '../inbox/waiting-list.tsx';
import { RulesPage } from '../rules/rules-page.tsx';
import { useKept, useKeptScroll } from '../ui/kept.ts';
import { DecisionLog } from './decision-log.tsx';

const PAGES = [
  { label: 'Decision log', View: DecisionLog },
  { label: 'Rules', View: RulesPage },
];

export function ApprovalsScreen(): ReactNode {
  const waitingScroller = useKeptScroll('waiting');
  const [page, setPage] = useKept('approvals page', 'Decision log');
  const pageScroller = useKeptScroll(`approvals ${page}`);
  return (
    <>
      <div
        ref={waitingScroller}
        className="relative w-2/5 max-w-180 shrink-0 overflow-y-auto border-r p-4 [overflow-anchor:none]"
      >
        <WaitingList />
      </div>
      <Tabs.Root
        ref={pageScroller}
        value={page}
        onValueChange={setPage}
        className="relative min-w-0 flex-1 overflow-y-auto px-4 py-3"
      >
        <Tabs.List className="mb-2 flex gap-1 px-1.5">
          {PAGES.map(({ label }) => (
            <Tabs.Tab
              key={label}
              value={label}
              className="rounded-md px-3 py-1 text-muted hover:text-ink aria-selected:bg-raised aria-selected:text-ink"
            >
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {PAGES.map(({ label, View }) => (
          <Tabs.Panel key={label} value={label}>
            <View />
          </Tabs.Panel>
        ))}
      </Tabs.Root>
    </>
  );
}
