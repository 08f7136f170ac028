import { useRef } from 'react';
import type { StoredEvent } from '../../shared/event.ts';
import { call } from '../host/connection.ts';
import { messageDrafts } from '../stores/message-drafts.ts';
import { useRuns } from '../stores/runs.ts';

/** Earlier messages, newest first. They are read only as far as the person goes back. */
export type Recall = () => AsyncGenerator<string>;

const PAGE = 1000;

function promptsIn(page: StoredEvent[]): string[] {
  return page.flatMap(({ event }) =>
    (event.type === 'prompt' || event.type === 'queued-prompt') && !event.agentId ? event.text : [],
  );
}

export async function* messagesOfRun(id: number): AsyncGenerator<string> {
  for (let before = Number.MAX_SAFE_INTEGER; before > 1; ) {
    const page = await call('runs.eventsBefore', { id, before, limit: PAGE });
    yield* promptsIn(page).toReversed();
    before = page[0]?.seq ?? 0;
  }
}

export async function* messagesOfConversation(id: number, lastSeq: number): AsyncGenerator<string> {
  for (let end = lastSeq; end > 0; end -= PAGE) {
    const events: StoredEvent[] = [];
    // A page may be cut short by its size.
    for (let after = Math.max(0, end - PAGE); after < end; ) {
      const page = await call('history.events', { id, after, limit: end - after });
      events.push(...page);
      after = page.at(-1)?.seq ?? end;
    }
    yield* promptsIn(events).toReversed();
  }
}

/** The prompts with which the person started runs. */
export async function* firstPrompts(): AsyncGenerator<string> {
  const own = [...useRuns.getState().byId.values()].filter(({ starter }) => starter.kind === 'window');
  for (const { id } of own.sort((a, b) => b.id - a.id))
    yield* promptsIn(await call('runs.events', { id, after: 0, limit: 20 })).slice(0, 1);
}

interface Walk {
  source: AsyncGenerator<string>;
  /** The empty box, and then each message that has been read. */
  seen: string[];
  place: number;
}

/**
 * Steps back (1) or forth (-1) through earlier messages. A walk starts only in an empty box and ends at the first edit,
 * so it never replaces anything typed. Returns nothing if the key is not its to take.
 */
export function useRecall(key: string, recall: Recall | undefined): (step: 1 | -1) => Promise<void> | undefined {
  const current = useRef<Walk>(undefined);
  const isUntouched = ({ seen, place }: Walk): boolean => messageDrafts.get(key).text === seen[place];

  async function go(walk: Walk, step: 1 | -1): Promise<void> {
    while (step === 1 && walk.place + 1 >= walk.seen.length) {
      const { done, value } = await walk.source.next();
      if (done) return;
      if (!walk.seen.includes(value)) walk.seen.push(value);
    }
    if (!isUntouched(walk)) return;
    walk.place = Math.max(0, walk.place + step);
    messageDrafts.edit(key, { text: walk.seen[walk.place] });
  }

  return (step) => {
    const isWalking = current.current !== undefined && current.current.place > 0 && isUntouched(current.current);
    const starts = recall !== undefined && step === 1 && messageDrafts.get(key).text === '';
    if (!isWalking) current.current = starts ? { source: recall(), seen: [''], place: 0 } : undefined;
    return current.current && go(current.current, step);
  };
}
