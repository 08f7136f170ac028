import type { RunEvent } from '../../shared/event.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { Archive } from './archive.ts';
import { searchableText } from './event-text.ts';
import { parseQuery } from './query.ts';
import { SLOTS } from './schema.ts';

/**
 * Masks secrets in what was stored before a tool was seen to print them, as in a parent's file that is read before its
 * sub-agent's. Returns whether anything changed.
 */
export function maskStored(archive: Archive, redactor: Redactor, secrets: string[]): boolean {
  const { db, words } = archive;
  words.flush();
  const hits = secrets.flatMap((secret) => {
    const query = parseQuery(`"${secret.replace(/["“”]/g, ' ')}"`, false);
    return query ? db.column('SELECT rowid FROM words WHERE words MATCH ?', query.match) : [];
  });

  function maskTitle(id: number): boolean {
    const [title] = db.column<string | null>('SELECT title FROM conversations WHERE id = ?', id);
    if (!title || redactor.text(title) === title) return false;
    archive.setTitle(id, redactor.text(title));
    return true;
  }

  function maskEvent(id: number): boolean {
    const row = db.get<{ conversation: number; data: string }>(
      'SELECT conversation, data FROM events WHERE id = ?',
      id,
    );
    if (!row) return false;
    const event = redactor.event(JSON.parse(row.data) as RunEvent);
    if (!db.run('UPDATE events SET data = ?2 WHERE id = ?1 AND data != ?2', id, JSON.stringify(event))) return false;
    words.remove(id);
    words.add(id, searchableText(event));
    db.run('UPDATE conversations SET edition = edition + 1 WHERE id = ?', row.conversation);
    // A prompt may stand in for the title.
    archive.touch(row.conversation, event.type === 'prompt');
    return true;
  }

  return [...new Set(hits)].map((id) => (id % SLOTS === 0 ? maskTitle(id / SLOTS) : maskEvent(id))).includes(true);
}
