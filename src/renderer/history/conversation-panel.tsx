import { CornerLeftUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ConversationDetail } from '../../shared/history.ts';
import { hasEnded } from '../../shared/run-status.ts';
import { oneLine } from '../../shared/text.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { describeCost, totalTokens } from '../../shared/usage.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useShortFolder } from '../stores/host.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { TranscriptView } from '../transcript/transcript-view.tsx';
import { Button } from '../ui/button.tsx';
import { counted, dotted, formatTokens } from '../ui/format.ts';
import { useShortcut } from '../ui/shortcut.ts';
import { ErrorText } from '../ui/text.tsx';
import { ConversationActions } from './conversation-actions.tsx';
import { StatusMark } from './conversation-row.tsx';
import { ReplyBox } from './reply-box.tsx';
import { useShownStatus } from './shown-status.ts';
import { type Opened, openConversation } from './store.ts';

const BEGAN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function Facts({ conversation }: { conversation: ConversationDetail }): ReactNode {
  const { usage, turns, subAgents, cwd, project, target } = conversation;
  const status = useShownStatus(conversation);
  const folder = useShortFolder(project ?? '') + (project === cwd ? '' : ' (worktree)');
  const facts = dotted(
    status && STATUS_LABELS[status],
    useProviderLabel(conversation.provider),
    conversation.model,
    target === null ? folder : `${cwd} on ${target}`,
    BEGAN.format(conversation.startedAt),
    turns > 1 && counted(turns, 'turn'),
    subAgents.length > 0 && counted(subAgents.length, 'sub-agent'),
    totalTokens(usage) > 0 && formatTokens(totalTokens(usage)),
    describeCost(usage),
  );
  return <p className="line-clamp-2 text-xs text-muted wrap-anywhere">{facts}</p>;
}

/** Remount it for another conversation. */
export function ConversationPanel({ opened }: { opened: Opened }): ReactNode {
  const { id, seq, words } = opened;
  const { value: conversation, error } = useFetched({ id }, (ref) => call('history.get', ref), { topic: 'history' });
  const [finds, setFinds] = useState(0);
  const find = (): void => setFinds(finds + 1);
  useShortcut({ key: 'F' }, find);
  if (!conversation) return <div className="p-2">{error && <ErrorText>{error}</ErrorText>}</div>;

  const { status, runId, parentId, damagedLines } = conversation;
  const title = oneLine(conversation.title, 300);
  return (
    <section aria-label="Conversation" className="flex min-h-0 flex-1 flex-col">
      <div className="border-b py-1.5 pr-1.5 pl-2.5">
        <div className="relative flex items-center gap-1.5">
          <StatusMark conversation={conversation} />
          <h2 className="truncate font-semibold" title={title}>
            {title}
          </h2>
          <span className="flex-1 text-muted">{runId !== null && `#${runId}`}</span>
          {parentId !== null && (
            <Button look="quiet" onClick={() => openConversation({ id: parentId, listed: opened.listed })}>
              <CornerLeftUp size={13} /> Parent
            </Button>
          )}
          <ConversationActions conversation={conversation} onFind={find} />
        </div>
        <Facts conversation={conversation} />
      </div>
      {damagedLines > 0 && (
        <p className="bg-ask-wash px-2.5 py-1 text-xs text-ask">
          {counted(damagedLines, 'line')} of the CLI’s record could not be read, so something may be missing here.
        </p>
      )}
      <TranscriptView
        key={`${conversation.edition} ${seq}`}
        subject={`conversation ${id} ${conversation.edition} ${seq}`}
        cwd={conversation.cwd ?? ''}
        isLocal={conversation.target === null}
        lastSeq={conversation.lastSeq}
        live={status !== null && !hasEnded(status)}
        anchor={seq}
        words={words}
        finding={{ request: finds, onClose: () => setFinds(0) }}
        fetch={(after) => call('history.events', { id, after, limit: 2000 })}
      />
      <ReplyBox conversation={conversation} />
    </section>
  );
}
