import { type KeyboardEvent, type ReactNode, type Ref, useEffect, useImperativeHandle, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import { useFetched } from '../host/use-fetched.ts';
import { counted } from '../ui/format.ts';
import { keepScroll, useKept } from '../ui/kept.ts';
import { ErrorText } from '../ui/text.tsx';
import { ConversationRow } from './conversation-row.tsx';
import { toHistoryFilter } from './filters.ts';
import { fetchListing, type Listing, toOpened } from './listing.ts';
import { useFollowOpenElsewhere } from './open-elsewhere.ts';
import { openConversation, useHistory } from './store.ts';

const FIRST_PAGE = 50;
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export interface ListKeys {
  onKeyDown(event: KeyboardEvent): void;
}

function describe({ entries, more, total }: Listing): string {
  if (total !== undefined) return counted(total, 'conversation');
  return more ? `More than ${entries.length} found` : `${entries.length} found`;
}

function explainEmpty({ query }: Listing, isFiltered: boolean): string {
  if (query) return `Nothing matches${isFiltered ? ' under these filters' : ''}. All the words must be in one message.`;
  return isFiltered ? 'No conversation passes these filters.' : 'No conversations yet.';
}

export function ConversationList({ ref }: { ref: Ref<ListKeys> }): ReactNode {
  const query = useHistory((state) => (state.query.trim() === '' ? '' : state.query));
  const filter = toHistoryFilter(useHistory((state) => state.filters));
  const subject = JSON.stringify([query, filter]);
  const [extent, setExtent] = useKept('conversations wanted', { subject, wanted: FIRST_PAGE });
  const wanted = extent.subject === subject ? extent.wanted : FIRST_PAGE;
  const { value: listing, error } = useFetched({ query, filter, wanted }, fetchListing, { topic: 'history' });
  useFollowOpenElsewhere();
  const entries = listing?.entries ?? [];
  const list = useRef<VirtuosoHandle>(null);
  const frame = useRef<HTMLElement>(null);

  const [scroller, setScroller] = useState<HTMLElement | Window | null>(null);
  useEffect(
    () => (scroller instanceof HTMLElement ? keepScroll(scroller, `conversations ${subject}`) : undefined),
    [scroller, subject],
  );

  function move(event: KeyboardEvent, by: number | undefined): void {
    if (by === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    const place = entries.findIndex(({ id }) => id === useHistory.getState().opened?.listed);
    const index = Math.max(0, place + by);
    const entry = entries[index];
    // The rows may still be those of an earlier query.
    if (!entry || listing?.query !== query) return;
    openConversation(toOpened(entry));
    list.current?.scrollIntoView({ index });
    // The focus follows within the list, or it would be lost with a row that scrolls away.
    if (frame.current?.contains(document.activeElement)) {
      frame.current.querySelector<HTMLElement>(`[data-index="${index}"] button`)?.focus({ preventScroll: true });
    }
  }
  useImperativeHandle(ref, () => ({ onKeyDown: (event) => move(event, event.key === 'Enter' ? 0 : MOVES[event.key]) }));

  return (
    <nav ref={frame} aria-label="Conversations" className="flex min-h-0 flex-1 flex-col">
      <p role="status" className="min-h-7.5 px-3.5 pt-2.5 pb-1 text-xs font-medium text-muted">
        {listing && describe(listing)}
      </p>
      {error && (
        <div className="px-2">
          <ErrorText>{error}</ErrorText>
        </div>
      )}
      {listing && entries.length === 0 && (
        <p className="px-3.5 py-2 text-muted">{explainEmpty(listing, Object.values(filter).some(Boolean))}</p>
      )}
      <Virtuoso
        ref={list}
        scrollerRef={setScroller}
        tabIndex={-1}
        className="flex-1"
        data={entries}
        computeItemKey={(_, { id }) => id}
        itemContent={(_, entry) => <ConversationRow entry={entry} />}
        increaseViewportBy={200}
        atBottomThreshold={400}
        atBottomStateChange={(near) => near && listing?.more && setExtent({ subject, wanted: entries.length * 2 })}
        onKeyDown={(event) => move(event, MOVES[event.key])}
      />
    </nav>
  );
}
