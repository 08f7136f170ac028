import type { Conversation, HistoryFilter, Hit } from '../../shared/history.ts';
import { call } from '../host/connection.ts';
import type { Opened } from './store.ts';

const LARGEST_PAGE = 500;

export type Entry = Conversation | Hit;

export interface Listing {
  /** What was searched for; empty for the plain list. */
  query: string;
  entries: Entry[];
  more: boolean;
  /** A search does not count beyond what it returns. */
  total?: number;
}

interface Question {
  query: string;
  filter: HistoryFilter;
  wanted: number;
}

async function fetchPage({ query, filter, wanted }: Question, offset: number): Promise<Omit<Listing, 'query'>> {
  const page = { ...filter, offset, limit: Math.min(LARGEST_PAGE, wanted - offset) };
  if (query !== '') {
    const { hits, more } = await call('history.search', { ...page, query, typing: true });
    return { entries: hits, more };
  }
  const { conversations, total } = await call('history.list', page);
  return { entries: conversations, total, more: offset + conversations.length < total };
}

export async function fetchListing(question: Question): Promise<Listing> {
  // A conversation that becomes active between two pages pushes another one into both.
  const entries = new Map<number, Entry>();
  for (let offset = 0; ; offset += LARGEST_PAGE) {
    const page = await fetchPage(question, offset);
    for (const entry of page.entries) entries.set(entry.id, entry);
    if (page.more && offset + LARGEST_PAGE < question.wanted) continue;
    return { ...page, query: question.query, entries: [...entries.values()] };
  }
}

export function toOpened(entry: Entry): Opened {
  const { id } = entry;
  if (!('seq' in entry) || entry.seq === null) return { id, listed: id };
  return { id, listed: id, seq: entry.seq, words: entry.highlights.map((range) => entry.snippet.slice(...range)) };
}
