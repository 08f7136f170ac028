import { oneLine } from '../../shared/text.ts';
import { TITLE_CHARS } from '../../shared/title-lines.ts';
import { realPath } from '../machines/paths/real-paths.ts';
import { estimateCall } from '../providers/cost/estimate.ts';
import type { About, Batch, Source } from '../providers/records/reader.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { Archive } from './archive.ts';
import { ConversationWriter } from './conversation-writer.ts';
import { masked } from './event-text.ts';
import { isExcluded, type Policy } from './policy.ts';
import { inOwnTurn } from './settle.ts';

interface Saved {
  conversation: number | null;
  turn_at: number | null;
  cursor: string | null;
}

export interface ImportParts {
  archive: Archive;
  redactor: Redactor;
  policy: Policy;
  /** Folders as the CLIs spell them, with their links resolved. */
  folders: Map<string, string>;
}

/** Stores what is new in one source, a batch at a time. */
export class SourceImport {
  readonly cursor: string | null;
  readonly #parts: ImportParts;
  readonly #provider: string;
  readonly #source: Source;
  #turnAt: number | null;

  constructor(parts: ImportParts, provider: string, source: Source) {
    this.#parts = parts;
    this.#provider = provider;
    this.#source = source;
    const saved = parts.archive.db.get<Saved>('SELECT * FROM sources WHERE path = ?', source.path);
    this.cursor = saved?.cursor ?? null;
    this.#turnAt = this.cursor === null ? null : (saved?.turn_at ?? null);
  }

  /** False if the conversation is not to be kept, so that there is no use in reading on. */
  add({ about, entries, damagedLines, cursor }: Batch): boolean {
    const { archive, policy } = this.#parts;
    const cwd = about?.cwd && this.#realFolder(about.cwd);
    const excluded = about && (isExcluded(policy, cwd) || this.#isListed('excluded', about));
    if (excluded) archive.db.run('INSERT OR IGNORE INTO excluded VALUES (?, ?)', this.#provider, about.conversationId);
    if (excluded || (about && this.#isListed('deleted', about))) {
      this.#save(null, 0, null);
      return false;
    }
    const identity = about && { provider: this.#provider, conversationId: about.conversationId };
    const id = identity && (archive.find(identity) ?? (entries.length > 0 ? archive.create(identity) : undefined));
    if (about && id) {
      // The title comes last, since it may repeat a secret that an entry holds.
      this.#write(id, entries);
      this.#describe(id, about, cwd);
    }
    // With nowhere to put them, the lines so far are read again next time.
    this.#save(id ?? null, damagedLines, id ? cursor : null);
    return true;
  }

  /** A source with a problem is tried again at every sync. */
  finish(problem: string | null): void {
    this.#parts.archive.db.run(
      `INSERT INTO sources (path, provider, stamp, problem) VALUES (?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET stamp = excluded.stamp, problem = excluded.problem`,
      ...[this.#source.path, this.#provider, problem === null ? this.#source.stamp : null, problem],
    );
  }

  #save(id: number | null, damagedLines: number, cursor: string | null): void {
    const sql = 'REPLACE INTO sources VALUES (?, ?, ?, NULL, ?, ?, NULL, ?)';
    const progress = [this.#turnAt, damagedLines, cursor];
    this.#parts.archive.db.run(sql, this.#source.path, this.#provider, id, ...progress);
  }

  #realFolder(cwd: string): string {
    const real = this.#parts.folders.get(cwd) ?? realPath(cwd) ?? cwd;
    this.#parts.folders.set(cwd, real);
    return real;
  }

  #isListed(table: 'deleted' | 'excluded', { conversationId, parent }: About): boolean {
    const sql = `SELECT 1 FROM ${table} WHERE provider = ? AND conversation_id IN (?, ?)`;
    return this.#parts.archive.db.get(sql, this.#provider, conversationId, parent ?? null) !== undefined;
  }

  #describe(id: number, { title, parent }: About, cwd: string | undefined): void {
    const { archive } = this.#parts;
    archive.db.run('UPDATE conversations SET cwd = coalesce(?, cwd), source_gone = 0 WHERE id = ?', cwd || null, id);
    const isNamed = archive.db.get('SELECT 1 FROM conversations WHERE id = ? AND named_at NOT NULL', id);
    if (title?.trim() && !isNamed) archive.setTitle(id, oneLine(this.#parts.redactor.text(title), TITLE_CHARS));
    if (!parent) return;
    const identity = { provider: this.#provider, conversationId: parent };
    archive.setParent(id, archive.find(identity) ?? archive.create(identity));
  }

  #write(id: number, entries: Batch['entries']): void {
    const { archive } = this.#parts;
    const writer = new ConversationWriter(archive, id, false);
    const hasOwnTurns = archive.db.get('SELECT 1 FROM own_turns WHERE conversation = ?', id) !== undefined;
    for (const entry of entries) {
      if ('drop' in entry) {
        writer.drop(entry);
        continue;
      }
      if (entry.opensTurn || entry.event.type === 'prompt' || this.#turnAt === null) this.#turnAt = entry.at;
      if (entry.event.type === 'usage') {
        entry.event = { ...entry.event, usage: { ...entry.event.usage, ...estimateCall(entry.event) } };
      }
      writer.count(entry, this.#turnAt);
      // Also in a turn that is passed over, for the secrets that later turns may repeat.
      entry.event = masked(entry.event, this.#parts.redactor);
      if (hasOwnTurns && archive.db.get(`SELECT 1 WHERE ${inOwnTurn('?1', '?2')}`, id, this.#turnAt)) continue;
      writer.put(entry, this.#turnAt);
    }
    writer.finish();
  }
}
