import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessRow, readProcessTable } from './process-table.ts';
import { Job } from './windows/job.ts';

const POLL_MS = 40;
/** A process stuck in the kernel survives even SIGKILL; waiting longer would hang Stop. */
const GIVE_UP_MS = 1500;

/** A set of processes, known by three kinds of evidence because a process can shed any one of them. */
export class ProcessTree {
  /** Process groups whose leader is still alive, so that the id cannot have been reused. */
  readonly groups = new Set<number>();
  /** The identities of all that were ever found to be members. */
  readonly seen = new Set<string>();
  /** Empty but on Windows, where it does the work of both groups and markers. */
  readonly job = new Job();
  readonly #marker: string;
  readonly #readTable: () => Promise<ProcessRow[]>;

  /** Takes in every process whose marker starts with `marker`. */
  constructor(marker: string, readTable: () => Promise<ProcessRow[]> = readProcessTable) {
    this.#marker = marker;
    this.#readTable = readTable;
  }

  /** Also remembers them, so that one whose parent dies is still known. */
  members(table: ProcessRow[]): ProcessRow[] {
    const others = table.filter((row) => row.pid !== process.pid);
    const children = Map.groupBy(others, (row) => row.parent);
    const groups = Map.groupBy(others, (row) => row.group);
    const found = new Set(
      others.filter(
        (row) =>
          row.marker?.startsWith(this.#marker) ||
          this.groups.has(row.group) ||
          this.seen.has(identityOf(row)) ||
          this.job.holds(row.pid),
      ),
    );
    for (const row of found) {
      this.seen.add(identityOf(row));
      for (const relative of [...(children.get(row.pid) ?? []), ...(groups.get(row.pid) ?? [])]) found.add(relative);
    }
    return [...found];
  }

  /** SIGTERM once, then SIGKILL after `patienceMs` until none is left. */
  async kill(patienceMs: number): Promise<void> {
    const forceAt = performance.now() + patienceMs;
    const asked = new Set<number>();
    for (;;) {
      const alive = this.members(await this.#readTable());
      const overdue = performance.now() - forceAt;
      for (const { pid } of alive) {
        if (overdue >= 0) signal(pid, 'SIGKILL');
        else if (!asked.has(pid)) signal(pid, 'SIGTERM');
        asked.add(pid);
      }
      if (alive.length === 0 || overdue > GIVE_UP_MS) return;
      await sleep(POLL_MS);
    }
  }
}

export function identityOf({ pid, started }: ProcessRow): string {
  return `${pid}@${started}`;
}

/** A negative pid is a process group. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It ended by itself.
  }
}
