import { candidatesIn } from '../../shared/title-lines.ts';
import type { Db } from './db.ts';

/** Of the conversations that open alike, only the newest are compared. */
const COMPARED = 100;

function candidatesOf(db: Db, id: number): string[] {
  const sql = `SELECT data FROM events INDEXED BY prompts WHERE conversation = ? AND type = 'prompt' ORDER BY seq LIMIT 1`;
  return db.column<string>(sql, id).flatMap((data) => candidatesIn(JSON.parse(data).text));
}

/**
 * Picks what stands in for a title: the first line of the first prompt that says something. Where several conversations
 * open with one line, as those from a template do, each takes the line that it shares with the fewest.
 */
export function retitle(db: Db, ids: number[]): void {
  const openings = new Map<string, number[]>();
  for (const id of ids) {
    const [opening = null] = candidatesOf(db, id);
    db.run('UPDATE conversations SET opening = ?2, first_prompt = ?2 WHERE id = ?1', id, opening);
    if (opening) openings.set(opening, [...(openings.get(opening) ?? []), id]);
  }
  for (const [opening, changed] of openings) {
    const newest = db.column(
      `SELECT id FROM conversations WHERE opening = ? ORDER BY id DESC LIMIT ${COMPARED}`,
      opening,
    );
    if (newest.length > 1) tellApart(db, new Set([...changed, ...newest]));
  }
}

function tellApart(db: Db, ids: Set<number>): void {
  const prompts = [...ids].map((id) => ({ id, lines: [...new Set(candidatesOf(db, id))] }));
  const uses = new Map<string, number>();
  for (const line of prompts.flatMap(({ lines }) => lines)) uses.set(line, (uses.get(line) ?? 0) + 1);
  for (const { id, lines } of prompts) {
    const [rarest = null] = lines.sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0));
    db.run('UPDATE conversations SET first_prompt = ? WHERE id = ?', rarest, id);
  }
}
