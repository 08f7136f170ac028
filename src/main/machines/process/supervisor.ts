import { type ChildProcess, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { builtScript, RUN_AS_NODE } from '../../installation.ts';
import { logFailure } from '../../storage/logger.ts';
import { hiding } from './descriptors.ts';
import { childEnvironment, copyEnvironment } from './environment.ts';
import { type ProcessRow, readLineage } from './process-table.ts';
import { ProcessScope } from './scope.ts';
import { readProcessTableAside } from './table-thread.ts';
import { identityOf, ProcessTree } from './tree.ts';

export interface ProcessOrigin {
  /** Whether this host started it, at any depth. */
  ours: boolean;
  runId: number | null;
  /** Absent for a process that has gone, or cannot be seen from here. */
  row: ProcessRow | undefined;
  /** Its own pid, and those of its ancestors. */
  lineage: number[];
}

/** Owns every process of a host, and sees to it that none outlives the host. */
export class Supervisor {
  /** Open PTY masters. They lack close-on-exec, so each child must be given something else in their place. */
  readonly privateDescriptors = new Set<number>();
  readonly #folderMarker: string;
  readonly #hostMarker: string;
  readonly #scopes = new Set<ProcessScope>();
  #watchdog: ChildProcess | undefined;

  constructor(dataFolder: string) {
    this.#folderMarker = `${createHash('sha256').update(dataFolder).digest('hex').slice(0, 16)}.`;
    this.#hostMarker = `${this.#folderMarker}${randomBytes(6).toString('hex')}.`;
  }

  /** Ends what an earlier host of this data folder left, had its watchdog died with it. Call before any spawn. */
  async sweep(): Promise<void> {
    if (process.platform !== 'win32') await new ProcessTree(this.#folderMarker, readProcessTableAside).kill(0);
  }

  openScope(runId: number | null = null): ProcessScope {
    // Random, so that a process cannot guess another run's.
    const marker = `${this.#hostMarker}${randomBytes(6).toString('hex')}.`;
    const scope: ProcessScope = new ProcessScope(marker, runId, {
      privateDescriptors: this.privateDescriptors,
      groupStarted: (pid) => this.#tellWatchdog(`+${pid}`),
      groupEnded: (pid) => this.#watchdog?.stdin?.write(`-${pid}\n`),
      closed: () => this.#scopes.delete(scope),
    });
    this.#scopes.add(scope);
    return scope;
  }

  /**
   * Ancestry comes first, since a process can choose its marker. `claimedMarker` is its own word, which finds an orphan
   * where the system shows no environment. Never rejects.
   */
  async originOf(pid: number | null, claimedMarker: string | null): Promise<ProcessOrigin> {
    const lineage = (pid !== null && (await readLineage(pid).catch(logFailure('A client could not be traced.')))) || [];
    const scopes = [...this.#scopes];
    const scope =
      scopes.find(({ tree }) => lineage.some((row) => tree.groups.has(row.pid))) ??
      scopes.find(({ tree }) => tree.members(lineage).length > 0) ??
      scopes.find(({ marker }) => marker === claimedMarker);
    return {
      ours: scope !== undefined,
      runId: scope?.runId ?? null,
      row: lineage[0],
      lineage: lineage.map((row) => row.pid),
    };
  }

  /** `takeStock` for every scope, from one look at the system. */
  async takeStock(): Promise<void> {
    const table = await readProcessTableAside();
    const members = [...this.#scopes].flatMap(({ tree }) => tree.members(table));
    for (const row of members) if (row.marker === null) this.#tellWatchdog(`=${identityOf(row)}`);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#scopes].map((scope) => scope.kill()));
    const watchdog = this.#watchdog;
    this.#watchdog = undefined;
    watchdog?.kill('SIGKILL');
  }

  #tellWatchdog(line: string): void {
    this.#watchdog ??= this.#startWatchdog();
    this.#watchdog.stdin?.write(`${line}\n`);
  }

  #startWatchdog(): ChildProcess {
    const watchdog = hiding(this.privateDescriptors, ['pipe', 'ignore', 'inherit'], (stdio) =>
      spawn(process.execPath, [builtScript('watchdog'), this.#hostMarker], {
        detached: true,
        windowsHide: true,
        stdio,
        env: { ...childEnvironment(copyEnvironment(process.env), []), ...RUN_AS_NODE },
      }),
    );
    watchdog.on('error', logFailure('The watchdog did not start.'));
    watchdog.stdin?.on('error', () => {});
    watchdog.on('exit', (_code, signal) => {
      if (this.#watchdog !== watchdog) return;
      this.#watchdog = undefined;
      // One that was killed is replaced at once. One that failed by itself would only fail again.
      if (!signal) return;
      for (const scope of this.#scopes) for (const pid of scope.tree.groups) this.#tellWatchdog(`+${pid}`);
    });
    return watchdog;
  }
}
