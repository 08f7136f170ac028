import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../shared/failure.ts';
import type { DamagedFile, IndexStatus } from '../../shared/history.ts';
import type { Batch, HistoryReader, Source, UserHome } from '../providers/records/reader.ts';
import { Scan } from '../providers/records/scan.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { Archive } from './archive.ts';
import { searchableText } from './event-text.ts';
import { maskStored } from './mask-stored.ts';
import type { OwnRuns } from './own-runs.ts';
import { expiry, isExcluded, type Policy } from './policy.ts';
import { priceOlderUsage } from './price-older.ts';
import { applyPolicy, type ForgetRuns } from './purge.ts';
import { SLOTS } from './schema.ts';
import { type ImportParts, SourceImport } from './source-import.ts';
import { retitle } from './titles.ts';

/** The first results show soon. Later commits are further apart, since each writes the whole vocabulary again. */
const COMMIT_MS = { first: 300, longest: 3000 };
const COMMIT_BYTES = 16_000_000;
const FOLLOWED_FOLDERS = 100;

export interface IndexerParts {
  archive: Archive;
  ownRuns: OwnRuns;
  readers: HistoryReader[];
  user: UserHome;
  forgetRuns: ForgetRuns;
  /** One for all sources, since a secret travels between an agent, its sub-agents and its forks. */
  redactor: Redactor;
}

/** Brings the archive up to date with Belay's runs and the CLIs' files. One call at a time. */
export class Indexer {
  progress: IndexStatus['progress'] = null;
  readonly #parts: IndexerParts;
  /** Those that have not been looked for in what is already stored. */
  readonly #newSecrets: string[] = [];
  #needsScrub = false;
  #secretCount = 0;
  #committedAt = 0;
  #commitMs = 0;

  constructor(parts: IndexerParts) {
    this.#parts = parts;
    parts.redactor.onNewSecret = (secret) => this.#newSecrets.push(secret);
  }

  /** Returns the folders in which the next change is most likely. `secrets` are variables to mask besides the host's. */
  async sync(policy: Policy, secrets: Record<string, string>[] = []): Promise<string[]> {
    const { archive, ownRuns, redactor, forgetRuns } = this.#parts;
    for (const variables of secrets.slice(this.#secretCount)) redactor.alsoMask(variables);
    this.#secretCount = secrets.length;
    this.#committedAt = performance.now();
    this.#commitMs = COMMIT_MS.first;
    try {
      this.#notePolicy(policy);
      await this.#indexAnew();
      for (const _page of ownRuns.copy((cwd) => isExcluded(policy, cwd))) await this.#pause();
      priceOlderUsage(archive);

      const { changed, gone, folders } = this.#look(policy);
      const totalBytes = changed.reduce((sum, { source }) => sum + source.bytes, 0);
      const progress = { doneFiles: 0, totalFiles: changed.length, doneBytes: 0, totalBytes };
      if (changed.length > 0) this.progress = progress;
      const parts = { archive, redactor, policy, folders: new Map<string, string>() };
      for (const { provider, source } of changed) {
        const before = progress.doneBytes;
        await this.#read(parts, provider, source, (bytes) => {
          progress.doneBytes = before + Math.min(bytes, source.bytes);
        });
        progress.doneFiles++;
        progress.doneBytes = before + source.bytes;
      }
      if (this.#needsScrub) archive.scrub();
      this.#needsScrub = false;
      if (gone.length > 0) archive.write(() => this.#markGone(gone));
      await applyPolicy(archive, policy, forgetRuns);
      return folders;
    } finally {
      this.progress = null;
      archive.commit();
    }
  }

  /** The next sync then makes the index from our own copy, and reads every source from its start. */
  startRebuild(): void {
    const { archive } = this.#parts;
    archive.commit();
    archive.write(() => {
      archive.db.raw.exec(
        "INSERT INTO words (words) VALUES ('delete-all'); UPDATE sources SET stamp = NULL, cursor = NULL",
      );
      archive.db.setFact('indexedUpTo', 0);
    });
    archive.commit();
  }

  /** It notes how far it has come, so a rebuild goes on after a restart. */
  async #indexAnew(): Promise<void> {
    const { archive } = this.#parts;
    const { db, words } = archive;
    for (let after = db.fact('indexedUpTo'); typeof after === 'number'; after = db.fact('indexedUpTo')) {
      archive.write(() => {
        let last: number | null = null;
        const sql = 'SELECT id, data FROM events WHERE id > ? LIMIT 2000';
        for (const { id, data } of db.iterate<{ id: number; data: string }>(sql, after)) {
          // A run may have been copied meanwhile.
          words.remove(id);
          words.add(id, searchableText(JSON.parse(data)));
          last = id;
          if (words.waitingBytes > COMMIT_BYTES) break;
        }
        db.setFact('indexedUpTo', last);
        if (last !== null) return;
        const titles = db.all<{ id: number; title: string }>(
          'SELECT id, title FROM conversations WHERE title NOT NULL',
        );
        for (const { id, title } of titles) {
          words.remove(id * SLOTS);
          words.add(id * SLOTS, title);
        }
        retitle(db, db.column('SELECT id FROM conversations'));
      });
      await this.#pause();
    }
  }

  /** What was passed over under another policy gets a second look. */
  #notePolicy(policy: Policy): void {
    const { archive } = this.#parts;
    if (archive.db.fact('policy') === JSON.stringify(policy)) return;
    archive.write(() => {
      archive.db.run('DELETE FROM sources WHERE conversation IS NULL');
      archive.db.run('DELETE FROM excluded');
      archive.db.setFact('policy', JSON.stringify(policy));
    });
  }

  #look(policy: Policy): { changed: { provider: string; source: Source }[]; gone: string[]; folders: string[] } {
    const { archive, readers, user } = this.#parts;
    const known = archive.db.all<{ path: string; stamp: string | null }>('SELECT path, stamp FROM sources');
    const stamps = new Map(known.map(({ path, stamp }) => [path, stamp]));
    const cutoff = expiry(policy);
    const changed: { provider: string; source: Source }[] = [];
    const unreadable: DamagedFile[] = [];
    const folders: [string, number][] = [];
    for (const { provider, sources } of readers) {
      const scan = new Scan();
      for (const source of sources(user, scan)) {
        if (stamps.get(source.path) !== source.stamp && source.modifiedAt >= cutoff) changed.push({ provider, source });
        stamps.delete(source.path);
      }
      for (const [path, problem] of scan.problems) unreadable.push({ provider, path, lines: 0, problem });
      folders.push(...[...scan.folders].sort(([, a], [, b]) => b - a).slice(0, FOLLOWED_FOLDERS / readers.length));
    }
    if (archive.db.fact('unreadable') !== JSON.stringify(unreadable)) {
      archive.write(() => archive.db.setFact('unreadable', JSON.stringify(unreadable)));
    }
    return {
      changed: changed.sort((a, b) => b.source.modifiedAt - a.source.modifiedAt),
      gone: [...stamps.keys()].filter((path) => !unreadable.some((each) => path.startsWith(each.path))),
      folders: folders.map(([folder]) => folder),
    };
  }

  async #read(parts: ImportParts, provider: string, source: Source, reached: (bytes: number) => void): Promise<void> {
    const { archive, ownRuns } = this.#parts;
    const work = new SourceImport(parts, provider, source);
    let problem: string | null = null;
    // The source's faults are reported and passed over. Those of our own storage end the sync.
    async function* batches(): AsyncGenerator<Batch> {
      try {
        yield* source.read(work.cursor);
      } catch (error) {
        problem = parts.redactor.text(messageOf(error));
      }
    }
    for await (const batch of batches()) {
      // A turn that we think is still going on may have ended, and the batch may hold a later one from outside.
      if (this.#hasOpenTurn(provider, batch)) Array.from(ownRuns.copy((cwd) => isExcluded(parts.policy, cwd)));
      if (!archive.write(() => work.add(batch))) break;
      reached(batch.doneBytes);
      await this.#pause();
    }
    archive.write(() => work.finish(problem));
    const secrets = this.#newSecrets.splice(0);
    if (secrets.length > 0 && archive.write(() => maskStored(archive, parts.redactor, secrets)))
      this.#needsScrub = true;
  }

  #hasOpenTurn(provider: string, { about }: Batch): boolean {
    const { archive } = this.#parts;
    const id = about && archive.find({ provider, conversationId: about.conversationId });
    return archive.db.get('SELECT 1 FROM own_turns WHERE conversation = ? AND ended_at IS NULL', id ?? 0) !== undefined;
  }

  #markGone(paths: string[]): void {
    const { db } = this.#parts.archive;
    for (const path of paths) {
      const [id = null] = db.column<number | null>('DELETE FROM sources WHERE path = ? RETURNING conversation', path);
      // It may only have been moved or compressed.
      const sql =
        'UPDATE conversations SET source_gone = NOT EXISTS (SELECT 1 FROM sources WHERE conversation = ?1) WHERE id = ?1';
      db.run(sql, id);
    }
  }

  /** Lets queries in, and now and then shows the work so far. */
  async #pause(): Promise<void> {
    const { archive } = this.#parts;
    if (archive.words.waitingBytes > COMMIT_BYTES || performance.now() - this.#committedAt > this.#commitMs) {
      archive.commit();
      this.#commitMs = Math.min(4 * this.#commitMs, COMMIT_MS.longest);
      this.#committedAt = performance.now();
    }
    await setImmediate();
  }
}
