import type { Run, RunReport } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { clip } from '../../shared/text.ts';
import { withWarning } from '../../shared/warnings.ts';
import type { Caller } from '../callers/caller.ts';
import type { ReportStore } from '../storage/report-store.ts';
import type { Journal } from './journal.ts';

const EARLIER_ANSWER_CHARS = 4000;

/** Remembers how each turn ended, so that a caller who did not look in between still hears of it. */
export class Reports {
  readonly #store: ReportStore;
  readonly #journal: Journal;

  constructor(store: ReportStore, journal: Journal) {
    this.#store = store;
    this.#journal = journal;
  }

  /** Stores how the last turn ended, before a new one overwrites it. Denials and warnings stay until the run rests. */
  putAway(run: Run): void {
    const rested = isResting(run.status);
    if (!rested && run.progress.turns === 0) return;
    const { id, lastSeq, answer, error } = run;
    const past = {
      turn: run.progress.turns,
      status: rested && run.status !== 'idle' ? run.status : run.interrupted ? 'cancelled' : 'succeeded',
      answer: answer && clip(answer, EARLIER_ANSWER_CHARS),
      error: error?.message ?? null,
      denied: rested ? run.denied : [],
      warnings: rested ? run.warnings : [],
    } as const;
    if (rested) Object.assign(run, { denied: [], warnings: [] });
    this.#journal.alongside(run, () => this.#store.add(id, lastSeq, past));
  }

  /** From now on this caller hears of every turn, whoever else has been told. */
  owe(run: Run, caller: Caller): void {
    this.#journal.alongside(run, () => this.#store.meet(run.id, caller.id));
  }

  /** The run with all that the caller has not been told. It counts as told once the run is at rest. */
  tell(run: Run, caller: Caller): RunReport {
    const untold = this.#store.untold(run.id, caller.id);
    if (isResting(run.status) && !caller.signal.aborted) {
      try {
        this.#store.markTold(run.id, caller.id, run.lastSeq);
      } catch {
        // On a full disk the caller hears of these turns twice, which is better than getting no reply.
      }
    }
    return {
      ...run,
      denied: [...untold, run].flatMap(({ denied }) => denied),
      warnings: [...untold, run].flatMap(({ warnings }) => warnings).reduce(withWarning, []),
      earlierTurns: untold.map(({ turn, status, answer, error }) => ({ turn, status, answer, error })),
    };
  }
}
