import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { WorktreePlace } from '../../shared/changes.ts';
import { messageOf } from '../../shared/failure.ts';
import type { IndexStatus } from '../../shared/history.ts';
import type { Run } from '../../shared/run.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Topics } from '../callers/topics.ts';
import { homeOf, underHome } from '../machines/paths/home.ts';
import type { Environment } from '../machines/process/cli.ts';
import type { DecisionLog } from '../storage/decision-log.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import type { Counts } from './engine.ts';
import { FolderWatch } from './folder-watch.ts';
import { exclusionsOf, expiry, isExcluded, type Policy } from './policy.ts';
import type { ForgetRuns } from './purge.ts';
import { WorkerLink } from './worker-link.ts';

/** How long a sync waits: after the host's start, after a change while someone looks or nobody does, and at most. */
const DELAY_MS = { start: 15_000, viewed: 1000, unviewed: 60_000, longest: 15 * 60_000 };
/** Someone is taken to be looking for this long after a query. */
const VIEWED_MS = 10 * 60_000;
/** A query also starts a sync, unless one has just ended. */
const FRESH_MS = 5000;

const NO_COUNTS: Counts = { progress: null, conversations: 0, damagedLines: 0, damagedFiles: 0, damaged: [] };

export interface HistoryParts {
  dataFolder: string;
  /** The path of `belay.db`. */
  runsPath: string;
  env: Environment;
  topics: Topics;
  settings: SettingsFile;
  log: Pick<DecisionLog, 'forgetWatched'>;
  forgetRuns: ForgetRuns;
  /** Every worktree that a run has had. */
  worktrees(): WorktreePlace[];
}

/** The host's side of History: it decides when to sync, and leaves all the work to a thread. */
export class HistoryService {
  readonly worker: WorkerLink;
  readonly #parts: HistoryParts;
  readonly #path: string;
  readonly #watch = new FolderWatch(() => this.#noteChange());
  #running: Promise<void> | undefined;
  #queued: Promise<void> | undefined;
  #rebuildWanted = false;
  #changeWaits = false;
  #timer: { handle: NodeJS.Timeout; dueAt: number } | undefined;
  #viewedAt = 0;
  #endedAt = 0;
  #syncedAt: number | null = null;
  #problem: string | null = null;
  #closed = false;
  #secrets: () => Environment[] = () => [];

  constructor(parts: HistoryParts) {
    const { dataFolder, runsPath, env, topics, forgetRuns } = parts;
    this.#parts = parts;
    this.#path = join(dataFolder, 'history.db');
    const options = { historyPath: this.#path, runsPath, user: { env, home: homeOf(env) } };
    this.worker = new WorkerLink(options, { changed: () => topics.bump('history'), forgetRuns });
    topics.on('runs', () => this.#noteChange());
    topics.on('settings', () => this.#noteChange());
    this.#syncWithin(DELAY_MS.start);
  }

  /** Throws while the settings are broken: they may exclude a folder that we cannot see. */
  policy(proposed: Partial<Settings> = {}): Policy {
    const { historyExcludedFolders, historyRetentionDays } = { ...this.#parts.settings.requireValid(), ...proposed };
    const folders = historyExcludedFolders.map((folder) => underHome(folder, homeOf(this.#parts.env)));
    return { ...exclusionsOf(folders, this.#parts.worktrees()), retentionDays: historyRetentionDays };
  }

  /** Callers' secrets are not among the host's variables, and a CLI's own transcript may show them. */
  alsoMask(secrets: () => Environment[]): void {
    this.#secrets = secrets;
  }

  /** The title of a conversation that began in this folder, as far as History has read. */
  async titleOf({
    provider,
    conversationId,
    cwd,
  }: Pick<Run, 'provider' | 'conversationId' | 'cwd'>): Promise<string | undefined> {
    if (conversationId === null) return undefined;
    const found = await this.worker.call('detail', { provider, conversationId }, null).catch(() => undefined);
    return found?.cwd === cwd ? found.title : undefined;
  }

  /** Notes that someone is looking, so that changes show soon. */
  viewed(): void {
    this.#viewedAt = Date.now();
    if (this.#running) return;
    if (Date.now() - this.#endedAt > FRESH_MS) void this.#syncUnasked();
    else if (this.#changeWaits) this.#syncWithin(DELAY_MS.viewed);
  }

  /** Resolves after a sync that began no earlier than this call. */
  sync({ rebuild = false } = {}): Promise<void> {
    this.#rebuildWanted ||= rebuild;
    if (!this.#running) {
      this.#running = this.#syncNow().finally(() => {
        this.#running = undefined;
      });
      return this.#running;
    }
    this.#queued ??= this.#running
      .catch(() => {})
      .then(() => {
        this.#queued = undefined;
        return this.sync();
      });
    return this.#queued;
  }

  async status(): Promise<IndexStatus> {
    const state = await this.worker.call('counts').catch((error) => ({ ...NO_COUNTS, problem: messageOf(error) }));
    const sizes = ['', '-wal'].map((suffix) => statSync(this.#path + suffix, { throwIfNoEntry: false })?.size ?? 0);
    const diskBytes = sizes.reduce((sum, size) => sum + size);
    return { problem: this.#problem, ...state, syncedAt: this.#syncedAt, diskBytes };
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer?.handle);
    this.#watch.set([]);
    await this.worker.close();
  }

  #noteChange(): void {
    this.#changeWaits = true;
    this.#syncWithin(this.#isViewed() ? DELAY_MS.viewed : DELAY_MS.unviewed);
  }

  #isViewed(): boolean {
    return Date.now() - this.#viewedAt < VIEWED_MS;
  }

  /** A failure shows in the status. */
  async #syncUnasked(): Promise<void> {
    await this.sync().catch(() => {});
    if (!this.#isViewed()) this.worker.rest();
  }

  #syncWithin(ms: number): void {
    const dueAt = performance.now() + ms;
    if (this.#closed || (this.#timer && this.#timer.dueAt <= dueAt)) return;
    clearTimeout(this.#timer?.handle);
    this.#timer = { handle: setTimeout(() => this.#syncUnasked(), ms).unref(), dueAt };
  }

  #forgetDecisions(policy: Policy): void {
    if (policy.retentionDays === 0 && policy.excludedFolders.length === 0) return;
    this.#parts.log.forgetWatched(({ cwd, decidedAt }) => decidedAt < expiry(policy) || isExcluded(policy, cwd));
  }

  async #syncNow(): Promise<void> {
    clearTimeout(this.#timer?.handle);
    this.#timer = undefined;
    this.#changeWaits = false;
    const [problemBefore, isFirst] = [this.#problem, this.#syncedAt === null];
    try {
      const policy = this.policy();
      this.#forgetDecisions(policy);
      if (this.#rebuildWanted) {
        this.#rebuildWanted = false;
        await this.worker.call('startRebuild');
      }
      const folders = await this.worker.call('sync', policy, this.#secrets());
      if (!this.#closed && this.#watch.set(folders)) this.#noteChange();
      this.#syncedAt = Date.now();
      this.#problem = null;
    } catch (error) {
      this.#problem = messageOf(error);
      throw error;
    } finally {
      this.#endedAt = Date.now();
      this.#syncWithin(DELAY_MS.longest);
      if (this.#problem !== problemBefore || (isFirst && !this.#problem)) this.#parts.topics.bump('history');
    }
  }
}
