import { Tabs } from '@base-ui/react/tabs';
import { History } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Introduction } from '../ui/introduction.tsx';
import { useShortcut } from '../ui/shortcut.ts';
import { Key } from '../ui/text.tsx';
import { ConversationList, type ListKeys } from './conversation-list.tsx';
import { ConversationPanel } from './conversation-panel.tsx';
import { IndexState } from './index-state.tsx';
import { useHistory } from './store.ts';
import { Toolbar } from './toolbar.tsx';
import { UsagePage } from './usage-page.tsx';

function NothingOpen(): ReactNode {
  return (
    <Introduction icon={History} title="Every conversation, in one place">
      <p>
        Runs in Belay, and whatever you did in an agent’s own CLI, appear here by themselves. Open one to read it, or
        reply to resume it.
      </p>
      <p className="text-xs">
        <Key>↑</Key> <Key>↓</Key> in the search box move through the list.
      </p>
    </Introduction>
  );
}

export function HistoryScreen(): ReactNode {
  const page = useHistory((state) => state.page);
  const opened = useHistory((state) => state.opened);
  const box = useRef<HTMLInputElement>(null);
  const list = useRef<ListKeys>(null);
  useEffect(() => box.current?.focus(), []);
  // An open conversation takes this key for itself.
  useShortcut({ key: 'F' }, () => (!opened || page === 'Usage') && box.current?.focus());
  return (
    <Tabs.Root
      value={page}
      onValueChange={(value) => useHistory.setState({ page: value })}
      className="flex min-w-0 flex-1 flex-col"
    >
      <Toolbar box={box} onKeyDown={(event) => list.current?.onKeyDown(event)} />
      <Tabs.Panel value="Conversations" tabIndex={-1} className="flex min-h-0 flex-1 outline-none">
        <div className="flex w-[30%] max-w-100 min-w-72 shrink-0 flex-col border-r">
          <ConversationList ref={list} />
          <IndexState />
        </div>
        <div className="m-2 flex min-w-0 flex-1 flex-col overflow-hidden rounded-lg border bg-panel">
          {opened ? <ConversationPanel key={opened.id} opened={opened} /> : <NothingOpen />}
        </div>
      </Tabs.Panel>
      <Tabs.Panel value="Usage" className="relative min-h-0 flex-1 overflow-y-auto p-2">
        <UsagePage />
      </Tabs.Panel>
    </Tabs.Root>
  );
}
