import type { Conversation, Hit } from '../../shared/history.ts';
import { conversationJson, find, NEWEST_FIRST, type Page } from './catalog.ts';
import type { Db } from './db.ts';
import { searchableText } from './event-text.ts';
import { conditionOf, type Filter } from './filter.ts';
import { parseQuery, type Query, snippetOf } from './query.ts';
import { SLOTS } from './schema.ts';

/** With more matches than this, asking the newest conversations one by one is quicker than listing them all. */
const FEW_MATCHES = 2000;
/** How many conversations are asked for each hit that is wanted. */
const TRIES_PER_HIT = 3;

export interface Search extends Filter, Page {
  query: string;
  typing: boolean;
}

export function search(db: Db, request: Search): { hits: Hit[]; more: boolean } {
  const { offset, limit } = request;
  const named = byId(db, request);
  const query = parseQuery(request.query, request.typing);
  const wanted = offset + limit + 1 + Number(named !== undefined);
  const matches = query ? firstMatches(db, query, request, wanted) : [];
  const all = named ? [named, ...matches.filter((match) => Math.floor(match / SLOTS) !== named.id)] : matches;
  const page = all.slice(offset, offset + limit);
  const ids = page.filter((each) => typeof each === 'number');
  return {
    hits: [...page.filter((each) => typeof each !== 'number'), ...(query ? hitsOf(db, ids, query) : [])],
    more: all.length > offset + limit,
  };
}

function byId(db: Db, request: Search): Hit | undefined {
  const text = request.query.trim();
  const runId = /^#?(\d{1,15})$/.exec(text)?.[1];
  const found = find(db, runId ? { ...request, runId: Number(runId) } : { ...request, conversationId: text });
  return (
    found && { ...found, snippet: `${runId ? 'Run' : 'Conversation'} ${runId ?? text}`, highlights: [], seq: null }
  );
}

/** The id of the first matching event or title of each family, the last active first. */
function firstMatches(db: Db, query: Query, filter: Filter, wanted: number): number[] {
  // Asking each conversation is too slow for a prefix, which FTS5 would expand anew every time.
  const isCommon =
    !query.hasPrefix && db.get(`SELECT 1 FROM words WHERE words MATCH ? LIMIT 1 OFFSET ${FEW_MATCHES}`, query.match);
  const found = isCommon ? askNewest(db, query, filter, wanted) : [];
  return found.length === wanted ? found : listAll(db, query, filter, wanted);
}

function listAll(db: Db, { match }: Query, filter: Filter, wanted: number): number[] {
  const { sql, values } = conditionOf(filter);
  return db.column(
    `SELECT coalesce(min(iif(c.id = root.id, first.id, NULL)), min(first.id))
    FROM (SELECT min(rowid) AS id FROM words WHERE words MATCH ? GROUP BY rowid / ${SLOTS}) first
      CROSS JOIN conversations c ON c.id = first.id / ${SLOTS} CROSS JOIN conversations root ON root.id = c.root
    WHERE ${sql} GROUP BY root.id ORDER BY ${NEWEST_FIRST} LIMIT ?`,
    ...[match, ...values, wanted],
  );
}

function askNewest(db: Db, { match }: Query, filter: Filter, wanted: number): number[] {
  const { sql, values } = conditionOf(filter);
  const firstIn = (id: string): string =>
    `SELECT rowid FROM words WHERE words MATCH ?1 AND rowid BETWEEN ${id} * ${SLOTS} AND ${id} * ${SLOTS} + ${SLOTS - 1} LIMIT 1`;
  const rows = db.iterate<{ id: number | null }>(
    `SELECT coalesce(
      (${firstIn('root.id')}),
      (SELECT min((${firstIn('c.id')})) FROM conversations c WHERE c.root = root.id AND c.id != root.id)
    ) AS id
    FROM conversations root INDEXED BY conversations_by_activity WHERE ${sql} ORDER BY ${NEWEST_FIRST} LIMIT ?`,
    ...[match, ...values, wanted * TRIES_PER_HIT],
  );
  const found: number[] = [];
  for (const { id } of rows) if (id !== null && found.push(id) === wanted) break;
  return found;
}

function hitsOf(db: Db, ids: number[], query: Query): Hit[] {
  const rows = db.all<{ conversation: string; seq: number | null; data: string | null }>(
    `SELECT ${conversationJson('c')} AS conversation, e.seq, e.data
    FROM json_each(?) hit CROSS JOIN conversations c ON c.id = hit.value / ${SLOTS} LEFT JOIN events e ON e.id = hit.value`,
    JSON.stringify(ids),
  );
  return rows.map(({ seq, data, ...row }) => {
    const conversation = JSON.parse(row.conversation) as Conversation;
    const text = data === null ? conversation.title : searchableText(JSON.parse(data));
    return Object.assign(conversation, snippetOf(text, query), { seq });
  });
}
