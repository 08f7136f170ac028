import type { ConversationRef } from '../../shared/api/history.ts';
import type { StoredEvent } from '../../shared/event.ts';
import type { Conversation, ConversationDetail, Facet, Facets, Resume } from '../../shared/history.ts';
import type { RunStatus } from '../../shared/run-status.ts';
import { NO_USAGE } from '../../shared/usage.ts';
import { parseRows } from '../storage/database.ts';
import { pageOf } from '../storage/run-store.ts';
import type { Db } from './db.ts';
import { conditionOf, type Filter } from './filter.ts';
import { FAMILY } from './purge.ts';

export interface Page {
  offset: number;
  limit: number;
}

/** A `Conversation` as JSON, which is quicker to fetch than its columns. */
export const conversationJson = (c: string): string => `json_object(
  'id', ${c}.id, 'provider', ${c}.provider, 'conversationId', ${c}.conversation_id,
  'title', coalesce(${c}.title, nullif(${c}.first_prompt, ''), 'Untitled'), 'cwd', ${c}.cwd, 'model', ${c}.model,
  'project', ${c}.project, 'target', ${c}.target,
  'status', ${c}.status, 'runId', ${c}.run_id, 'parentId', ${c}.parent, 'startedAt', coalesce(${c}.started_at, 0),
  'updatedAt', coalesce(${c}.updated_at, 0), 'turns', ${c}.turns, 'lastSeq', ${c}.last_seq, 'edition', ${c}.edition,
  'usage', json(coalesce(${c}.usage, '${JSON.stringify(NO_USAGE)}')),
  'sourceGone', json(iif(${c}.source_gone, 'true', 'false')))`;

export const NEWEST_FIRST = 'root.updated_at DESC, root.id DESC';

export function list(db: Db, filter: Filter & Page): { conversations: Conversation[]; total: number } {
  const { sql, values } = conditionOf(filter);
  const from = `FROM conversations root WHERE ${sql}`;
  const page = `SELECT ${conversationJson('root')} AS data ${from} ORDER BY ${NEWEST_FIRST} LIMIT ? OFFSET ?`;
  const [total = 0] = db.column(`SELECT count(*) ${from}`, ...values);
  return { conversations: parseRows(db.all(page, ...values, filter.limit, filter.offset)), total };
}

export function facets(db: Db, filter: Filter): Facets {
  function count<Value>(column: string, without: keyof Filter): Facet<Value>[] {
    const { sql, values } = conditionOf({ ...filter, [without]: undefined });
    const rows = db.all<Facet<Value>>(
      `SELECT ${column} AS value, count(*) AS count FROM conversations root WHERE ${sql} AND ${column} NOT NULL
      GROUP BY 1 ORDER BY 2 DESC, 1`,
      ...values,
    );
    return rows.map((row) => ({ ...row }));
  }
  return {
    providers: count('provider', 'provider'),
    projects: count('project', 'project'),
    statuses: count<RunStatus>('status', 'status'),
  };
}

/** `undefined` also for one that the filter hides. */
export function find(db: Db, ref: ConversationRef & Filter): Conversation | undefined {
  const { id, runId, conversationId = null } = ref;
  const [which, value] =
    id !== undefined
      ? ['c.id = ?', id]
      : runId !== undefined
        ? ['c.id = (SELECT conversation FROM runs WHERE id = ?)', runId]
        : ['c.conversation_id = ?', conversationId];
  const { sql, values } = conditionOf(ref);
  const rows = db.all<{ data: string }>(
    `SELECT ${conversationJson('c')} AS data FROM conversations c JOIN conversations root ON root.id = c.root
    WHERE ${which} AND ${sql} ORDER BY ${NEWEST_FIRST} LIMIT 1`,
    ...[value, ...values],
  );
  return parseRows<Conversation>(rows)[0];
}

export function requireConversation(db: Db, ref: ConversationRef & Filter): Conversation {
  const { id, runId, conversationId, project } = ref;
  const wanted = id ?? (runId === undefined ? conversationId : `of run ${runId}`);
  if (wanted === undefined) throw new Error("Give the conversation's id, its conversationId or a runId.");
  const found = find(db, ref);
  if (found) return found;
  const where = project === undefined ? '' : ` in ${project}`;
  throw new Error(
    `History has no conversation ${wanted}${where}. It may have been deleted; a search shows what there is.`,
  );
}

/** At any depth, oldest first. */
export function subAgentsOf(db: Db, id: number): Conversation[] {
  const sql = `${FAMILY} SELECT ${conversationJson('c')} AS data FROM conversations c WHERE id IN family AND id != ?1
    ORDER BY started_at, id`;
  return parseRows(db.all(sql, id));
}

export function detail(db: Db, ref: ConversationRef & Filter): ConversationDetail {
  const conversation = requireConversation(db, ref);
  const { id } = conversation;
  const damaged = db.column('SELECT damaged_lines FROM sources WHERE conversation = ?', id);
  return {
    ...conversation,
    subAgents: subAgentsOf(db, id),
    resume: resumeOf(conversation, damaged.length > 0),
    damagedLines: damaged.reduce((sum, lines) => sum + lines, 0),
  };
}

function resumeOf(conversation: Conversation, hasSource: boolean): Resume {
  const { provider, conversationId, cwd, runId, parentId, sourceGone } = conversation;
  const no = (reason: string): Resume => ({ possible: false, reason });
  if (parentId !== null) return no('A sub-agent takes no messages. Resume the conversation that started it.');
  if (conversationId === null) return no('The agent never began a conversation. Start a new run.');
  if (sourceGone || (!hasSource && runId === null)) {
    return no("The CLI's own record is gone, so it cannot continue this conversation. Belay's copy can still be read.");
  }
  if (cwd === null) return no('The CLI did not record in which folder this conversation began.');
  return { possible: true, provider, conversationId, cwd, runId };
}

export function eventsAfter(db: Db, id: number, after: number, limit: number): StoredEvent[] {
  const sql = 'SELECT seq, at, data FROM events WHERE conversation = ? AND seq > ? ORDER BY seq LIMIT ?';
  return pageOf(db.iterate(sql, id, after, limit));
}
