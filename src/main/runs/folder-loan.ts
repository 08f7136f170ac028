import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import type { AgentEvent } from '../../shared/event.ts';
import type { Run } from '../../shared/run.ts';
import type { Topics } from '../callers/topics.ts';
import type { Machines } from '../machines/machines.ts';
import type { Journal } from './journal.ts';
import { TURN_IS_OVER } from './run-agent.ts';
import type { TurnQueue } from './turn-queue.ts';

/** In effect no limit: the delegated run's own timeout ends the wait long before. */
const UNTIL_RETURNED_MS = 2_000_000_000;

export interface FolderLoanParts {
  queue: TurnQueue;
  topics: Topics;
  journal: Journal;
  machines: Machines;
}

export interface Lender {
  run: Run;
  isInTurn(): boolean;
  lendingChanged(): void;
  notice(level: 'info' | 'warning', text: string): void;
  /** Cuts the turn short, and tells the agent why once its folders are free. */
  yieldTurn(why: string): void;
}

/**
 * A run that waits for one it delegated lends that one its slot and its folders, or neither could go on. A borrower
 * keeps them for a whole turn, which may outlast the wait, and the lender must not write until they are back.
 */
export class FolderLoan {
  readonly #lender: Lender;
  readonly #run: Run;
  readonly #parts: FolderLoanParts;
  #waits = 0;

  constructor(lender: Lender, parts: FolderLoanParts) {
    this.#lender = lender;
    this.#run = lender.run;
    this.#parts = parts;
  }

  get isLending(): boolean {
    return this.#waits > 0;
  }

  /** The delegated run that is writing in this one's folders. */
  get #borrower(): number | undefined {
    return this.#parts.queue.borrowerFrom(this.#run.id);
  }

  get #writesUnasked(): boolean {
    return this.#run.options.access.approvals === 'auto';
  }

  /**
   * Lends the slot and folders during `wait`. An agent under `auto` raises no card at which it could be held, so its
   * wait is stretched until the folders are back.
   */
  async during(wait: () => Promise<void>, abandoned: AbortSignal): Promise<void> {
    await this.#whileLending(wait);
    if (!this.#writesUnasked) return;
    await this.#untilReturned(abandoned);
    if (!this.isLending) this.#yieldToBorrower();
  }

  /** Holds back a request that could write until the folders are back. */
  async guard(request: ApprovalRequest, over: AbortSignal, ask: () => Promise<Answer>): Promise<Answer> {
    if (!couldWrite(request)) return ask();
    const refusal = this.#borrower === undefined ? null : await this.#hold(request, over);
    const answer = refusal ?? (await ask());
    // A wait in parallel may have lent the folders while the card was open.
    if (answer.verdict === 'deny' || this.#borrower === undefined) return answer;
    return (await this.#hold(request, over)) ?? answer;
  }

  /**
   * Pauses an `auto` agent that could write while its folders are lent. That happens when its CLI gives up on a wait
   * without cancelling it, or when a sub-agent works on while the main agent waits.
   */
  hear(event: AgentEvent): void {
    if (!this.#writesUnasked) return;
    if (event.type === 'tool-result' && event.status === 'failed' && !event.agentId) this.#yieldToBorrower();
    if (event.type !== 'tool-call' || event.kind !== 'edit' || this.#borrower === undefined) return;
    const text = `An edit of ${event.title} began while run ${this.#borrower} wrote in that folder. Check the file.`;
    this.#lender.notice('warning', text);
    this.#yieldToBorrower();
  }

  #yieldToBorrower(): void {
    const borrower = this.#borrower;
    if (borrower === undefined || !this.#lender.isInTurn()) return;
    this.#lender.notice('info', `Paused while run ${borrower} writes in the same folder.`);
    this.#lender.yieldTurn(
      `You were paused while run ${borrower}, which you delegated, wrote in your folder. Its turn is over. Get its result, and read again any file that you mean to change.`,
    );
  }

  async #whileLending(wait: () => Promise<void>): Promise<void> {
    const stopLending = this.#parts.queue.lend(this.#run.id);
    this.#waits++;
    this.#lender.lendingChanged();
    try {
      await wait();
    } finally {
      stopLending();
      this.#waits--;
      this.#lender.lendingChanged();
    }
  }

  /** Goes on lending meanwhile, since the borrower may in turn wait for a run that needs the same folder or slot. */
  async #untilReturned(signal: AbortSignal): Promise<void> {
    const { topics, journal } = this.#parts;
    const isReturned = (): boolean => this.#borrower === undefined;
    while (!isReturned() && !signal.aborted) {
      const { action } = this.#run.progress;
      const waiting = `waiting for #${this.#borrower} to finish writing`;
      this.#run.progress.action = waiting;
      journal.touch(this.#run);
      await this.#whileLending(() => topics.until('host', isReturned, UNTIL_RETURNED_MS, signal));
      if (this.#run.progress.action === waiting) this.#run.progress.action = action;
    }
  }

  /** Returns a refusal if the request cannot stand after the wait, as an edit of a file that has changed since. */
  async #hold(request: ApprovalRequest, over: AbortSignal): Promise<Answer | null> {
    const borrower = this.#borrower;
    const paths = request.kind === 'edit' ? request.changes.map(({ path }) => path) : [];
    const before = await this.#stampsOf(paths);
    await this.#untilReturned(over);
    const after = await this.#stampsOf(paths);
    if (over.aborted) return TURN_IS_OVER;
    const stale = paths.find((_path, index) => before[index] !== after[index]);
    if (stale === undefined) return null;
    const message = `Run ${borrower} changed ${stale} while this edit waited. Read it again, then redo the edit.`;
    this.#lender.notice('warning', message);
    return { verdict: 'deny', message };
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
