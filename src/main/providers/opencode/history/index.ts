import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { Batch, HistoryReader, Put } from '../../records/reader.ts';
import { parseJson } from '../../records/reader.ts';
import { queryReadOnly } from '../../records/scan.ts';
import { endEntries, Message, partEntries } from './messages.ts';

// The database also holds credentials. Only these three tables are ever named.

const SESSIONS = `
  SELECT id, parent_id, directory, title, time_updated,
    (SELECT time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 1) AS active
  FROM session`;
const MESSAGES = `
  SELECT id, time_created, data FROM message WHERE session_id = ? AND (time_created, id) > (?, ?)
  ORDER BY time_created, id`;
const PARTS = 'SELECT id, data FROM part WHERE message_id = ? ORDER BY id';

const BATCH_CHARS = 1024 * 1024;
const UNTITLED = /^(New|Child) session - \d{4}-/;

const Session = z.object({
  id: z.string(),
  parent_id: z.string().nullable(),
  directory: z.string(),
  title: z.string(),
  time_updated: z.number(),
  active: z.number().nullable(),
});
type Session = z.infer<typeof Session>;

/** After the message with this time and id. */
interface Position {
  time: number;
  id: string;
  damagedLines: number;
}

export const opencodeHistory: HistoryReader = {
  provider: 'opencode',
  sources({ env, home }, scan) {
    const folder = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');
    const path = resolve(folder, env.OPENCODE_DB || 'opencode.db');
    const sessions = scan.query(path, (database) => Session.array().parse(database.prepare(SESSIONS).all())) ?? [];
    return sessions.map((session) => ({
      path: `${path}#${session.id}`,
      bytes: 0,
      modifiedAt: Math.max(session.time_updated, session.active ?? 0),
      stamp: `${session.time_updated} ${session.active}`,
      read: (cursor) => read(path, session, cursor),
    }));
  },
};

/** The database is closed between batches, so that OpenCode can always checkpoint it. */
async function* read(path: string, session: Session, saved: string | null): AsyncGenerator<Batch> {
  const title = UNTITLED.test(session.title) ? undefined : session.title;
  const about = { conversationId: session.id, parent: session.parent_id ?? undefined, cwd: session.directory, title };
  const position: Position = saved === null ? { time: 0, id: '', damagedLines: 0 } : JSON.parse(saved);
  // Rows change until their turn is over, so the next read starts again at the last turn.
  let cursor = JSON.stringify(position);
  let replying = false;

  for (let more = true; more; ) {
    const entries: Put[] = [];
    more = queryReadOnly(path, (database) => {
      const parts = database.prepare(PARTS);
      let size = 0;
      for (const row of database.prepare(MESSAGES).iterate(session.id, position.time, position.id)) {
        if (size > BATCH_CHARS) return true;
        const message = Message.safeParse(parseJson(String(row.data))).data;
        if (message?.role === 'user' && !replying) cursor = JSON.stringify(position);
        Object.assign(position, { time: Number(row.time_created), id: String(row.id) });
        if (!message) {
          position.damagedLines++;
          continue;
        }
        if (message.role !== 'user') replying = message.time?.completed === undefined;
        for (const part of parts.iterate(position.id)) {
          size += String(part.data).length;
          try {
            entries.push(
              ...partEntries(String(part.id), JSON.parse(String(part.data)), message, position.time, about.cwd),
            );
          } catch {
            position.damagedLines++;
          }
        }
        entries.push(...endEntries(position.id, message, position.time));
      }
      return false;
    });
    yield { about, entries, damagedLines: position.damagedLines, doneBytes: 0, cursor };
  }
}
