import { MessageSquare } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Conversation, Hit } from '../../shared/history.ts';
import { oneLine } from '../../shared/text.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { dotted, folderName } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { Moment } from '../ui/time.tsx';
import { type Entry, toOpened } from './listing.ts';
import { useIsOpenElsewhere } from './open-elsewhere.ts';
import { useShownStatus } from './shown-status.ts';
import { type Opened, openConversation, useHistory } from './store.ts';

export function StatusMark({ conversation }: { conversation: Pick<Conversation, 'status' | 'runId'> }): ReactNode {
  const status = useShownStatus(conversation);
  if (status === null) return <MessageSquare size={12} className="mx-px h-lh shrink-0 text-muted" />;
  return <Mark state={status} label={STATUS_LABELS[status]} />;
}

function Snippet({ hit: { snippet, highlights } }: { hit: Hit }): ReactNode {
  return (
    <span className="mt-0.5 line-clamp-3 text-xs text-muted wrap-anywhere">
      {highlights.map(([start, end], index) => (
        <Fragment key={start}>
          {snippet.slice(highlights[index - 1]?.[1] ?? 0, start)}
          <mark className="rounded-xs bg-ask-line/40 font-medium text-ink">{snippet.slice(start, end)}</mark>
        </Fragment>
      ))}
      {snippet.slice(highlights.at(-1)?.[1] ?? 0)}
    </span>
  );
}

function RowButton({ entry, leadsTo }: { entry: Entry; leadsTo: Opened }): ReactNode {
  const { id, project, target, runId, parentId, sourceGone } = entry;
  const isOpen = useHistory(({ opened }) => opened?.id === id);
  const provider = useProviderLabel(entry.provider);
  const isElsewhere = useIsOpenElsewhere(entry);
  const isNested = leadsTo.listed !== id;
  return (
    <button
      type="button"
      aria-current={isOpen}
      className="flex w-full gap-1.5 rounded-md p-1.5 text-left hover:bg-raised/60 aria-current:bg-raised"
      onClick={() => openConversation(leadsTo)}
    >
      <StatusMark conversation={entry} />
      <span className="min-w-0 flex-1">
        <span className="flex items-baseline gap-2">
          <span className="flex-1 truncate">{oneLine(entry.title, 200)}</span>
          <span className="shrink-0 text-xs text-muted">
            <Moment at={entry.updatedAt} />
          </span>
        </span>
        <span className="block truncate text-xs text-muted">
          {dotted(
            parentId !== null && 'Sub-agent',
            isElsewhere && 'Open elsewhere',
            !isNested && provider,
            !isNested && project && folderName(project),
            !isNested && target && `on ${target}`,
            runId !== null && `#${runId}`,
            sourceGone && parentId === null && 'not resumable',
          )}
        </span>
        {'snippet' in entry && <Snippet hit={entry} />}
      </span>
    </button>
  );
}

function SubAgents({ id }: { id: number }): ReactNode {
  const subAgents = useFetched({ id }, (ref) => call('history.get', ref), { topic: 'history' }).value?.subAgents ?? [];
  return (
    <div className="ml-3 border-l pl-1">
      {subAgents.map((each) => (
        <RowButton key={each.id} entry={each} leadsTo={{ id: each.id, listed: id }} />
      ))}
    </div>
  );
}

/** The open one shows its sub-agents under it. */
export function ConversationRow({ entry }: { entry: Entry }): ReactNode {
  const isUnfolded = useHistory(({ opened }) => opened?.listed === entry.id);
  return (
    <div className="px-2 pb-px">
      <RowButton entry={entry} leadsTo={toOpened(entry)} />
      {isUnfolded && <SubAgents id={entry.id} />}
    </div>
  );
}
