import { SquareTerminal } from 'lucide-react';
import { type ReactNode, Suspense, useState } from 'react';
import type { WatchedConversation } from '../../../shared/watched.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { PaneFrame } from '../../panes/pane-frame.tsx';
import { useShortFolder } from '../../stores/host.ts';
import { useProviderLabel } from '../../stores/providers.ts';
import { useWatched, watchedPaneKey } from '../../stores/watched.ts';
import { LazyTranscriptView } from '../../transcript/lazy-transcript-view.ts';
import { dotted } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { useWatchedState } from './watched-rows.tsx';

/** The transcript is History's, read from the CLI's own record. */
function Pane({ conversation }: { conversation: WatchedConversation }): ReactNode {
  const { id, provider, conversationId, title, cwd, status } = conversation;
  const { value: record } = useFetched({ provider, conversationId }, (ref) => call('history.get', ref), {
    topic: 'history',
    version: status,
  });
  const [finds, setFinds] = useState(0);
  return (
    <PaneFrame
      paneKey={watchedPaneKey(id)}
      mark={<Mark state={status} />}
      title={title}
      subtitle={dotted(useWatchedState(conversation), useProviderLabel(provider), useShortFolder(cwd))}
      asking={status === 'waiting'}
      actions={null}
      menu={[
        { label: 'Copy conversation id', onSelect: () => attempt(call('desktop.copy', { text: conversationId })) },
      ]}
      view={undefined}
      onFind={() => setFinds(finds + 1)}
    >
      {record ? (
        <Suspense fallback={<div className="flex-1" />}>
          <LazyTranscriptView
            isLocal
            key={`${record.id} ${record.edition}`}
            subject={`watched ${record.id} ${record.edition}`}
            cwd={cwd}
            lastSeq={record.lastSeq}
            live={status !== 'idle'}
            finding={{ request: finds, onClose: () => setFinds(0) }}
            fetch={(after) => call('history.events', { id: record.id, after, limit: 2000 })}
          />
        </Suspense>
      ) : (
        <p className="flex-1 p-4 text-center text-muted">History has nothing of this conversation yet.</p>
      )}
      <p className="flex gap-2 border-t px-3 py-2 text-xs text-muted">
        <SquareTerminal size={13} className="h-lh shrink-0" />
        Write to it in its own terminal.
      </p>
    </PaneFrame>
  );
}

export function WatchedPane({ id }: { id: number }): ReactNode {
  const conversation = useWatched(({ list }) => list.find((each) => each.id === id));
  return conversation && <Pane conversation={conversation} />;
}
