import type { ApprovalRequest } from '../../shared/approval.ts';
import type { Run } from '../../shared/run.ts';
import type { Topics } from '../callers/topics.ts';
import type { Machines } from '../machines/machines.ts';
import type { Journal } from './journal.ts';
import type { TurnQueue } from './turn-queue.ts';

/** The borrower's own time limit ends the wait long before. */
const UNTIL_RETURNED_MS = 2_000_000_000;

export interface FolderLoanParts {
  queue: TurnQueue;
  topics: Topics;
  journal: Journal;
  machines: Machines;
}

/**
 * A run that waits for one it delegated lends that one its slot and its folders, or neither could go on. A borrower
 * keeps them for a whole turn, which may outlast the wait, and the lender must not write until they are back.
 */
export class FolderLoan {
  readonly #run: Run;
  readonly #parts: FolderLoanParts;
  readonly #changed: () => void;
  #waits = 0;

  constructor(run: Run, parts: FolderLoanParts, changed: () => void) {
    this.#run = run;
    this.#parts = parts;
    this.#changed = changed;
  }

  get isLending(): boolean {
    return this.#waits > 0;
  }

  /** The delegated run that is writing in this one's folders. */
  get borrower(): number | undefined {
    return this.#parts.queue.borrowerFrom(this.#run.id);
  }

  async whileLending(wait: () => Promise<void>): Promise<void> {
    const stopLending = this.#parts.queue.lend(this.#run.id);
    this.#waits++;
    this.#changed();
    try {
      await wait();
    } finally {
      stopLending();
      this.#waits--;
      this.#changed();
    }
  }

  /** Goes on lending meanwhile, since the borrower may in turn wait for a run that needs the same folder or slot. */
  async untilReturned(signal: AbortSignal): Promise<void> {
    const { topics, journal } = this.#parts;
    while (this.borrower !== undefined && !signal.aborted) {
      const { action } = this.#run.progress;
      const waiting = `waiting for #${this.borrower} to finish writing`;
      this.#run.progress.action = waiting;
      journal.touch(this.#run);
      await this.whileLending(() => topics.until('host', () => this.borrower === undefined, UNTIL_RETURNED_MS, signal));
      if (this.#run.progress.action === waiting) this.#run.progress.action = action;
    }
  }

  /** Holds a request that could write until the folders are back. Returns why it must then be refused, if it must. */
  async hold(request: ApprovalRequest, signal: AbortSignal): Promise<string | null> {
    const { borrower } = this;
    if (borrower === undefined || !couldWrite(request)) return null;
    const paths = request.kind === 'edit' ? request.changes.map(({ path }) => path) : [];
    const before = await this.#stampsOf(paths);
    await this.untilReturned(signal);
    const after = await this.#stampsOf(paths);
    const stale = paths.find((_path, index) => before[index] !== after[index]);
    return stale ? `Run ${borrower} changed ${stale} while this edit waited. Read it again, then redo the edit.` : null;
  }

  #stampsOf(paths: string[]): Promise<string[]> {
    const stampOf = async (path: string): Promise<string> =>
      (await this.#parts.machines.get(this.#run.target)).files.stampOf(path);
    // A file that is absent has no stamp, and a target that is lost ends the run by itself.
    return Promise.all(paths.map((path) => stampOf(path).catch(() => '')));
  }
}

/** Belay's own tools pass, so that the lender can still watch or stop the borrower. */
function couldWrite(request: ApprovalRequest): boolean {
  if (request.kind === 'tool') return !/(?<![a-z])belay(?![a-z])/i.test(request.tool);
  return request.kind === 'command' || request.kind === 'edit';
}
