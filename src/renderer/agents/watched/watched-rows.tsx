import type { ReactNode } from 'react';
import type { WatchedConversation } from '../../../shared/watched.ts';
import { Row } from '../../panes/pane-row.tsx';
import { useApprovals } from '../../stores/approvals.ts';
import { showWatched, usePanes } from '../../stores/panes.ts';
import { useProviderLabel } from '../../stores/providers.ts';
import { watchedPaneKey } from '../../stores/watched.ts';
import { dotted } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { Age } from '../../ui/time.tsx';

const STATES: Record<WatchedConversation['status'], string> = {
  running: 'Working in your terminal',
  waiting: 'Waiting in your terminal',
  idle: 'Idle in your terminal',
};

/** A conversation may wait for something that only its terminal can show. */
export function useWatchedState({ id, status }: Pick<WatchedConversation, 'id' | 'status'>): string {
  const hasCard = useApprovals(({ pending }) => pending.some(({ watchedId }) => watchedId === id));
  return hasCard ? 'Needs approval' : STATES[status];
}

function WatchedRow({ conversation }: { conversation: WatchedConversation }): ReactNode {
  const { id, provider, title, status, startedAt } = conversation;
  return (
    <Row
      onSelect={() => showWatched(id)}
      current={usePanes(({ selected }) => selected === watchedPaneKey(id))}
      mark={<Mark state={status} />}
      title={title}
      time={<Age since={startedAt} />}
      detail={dotted(useWatchedState(conversation), useProviderLabel(provider))}
    />
  );
}

export function WatchedRows({ conversations }: { conversations: WatchedConversation[] }): ReactNode {
  return conversations.map((conversation) => (
    <li key={conversation.id}>
      <WatchedRow conversation={conversation} />
    </li>
  ));
}
