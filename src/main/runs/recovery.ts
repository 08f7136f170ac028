import type { DecisionLog } from '../storage/decision-log.ts';
import type { RunStore } from '../storage/run-store.ts';
import type { Journal } from './journal.ts';
import { closeTurn } from './outbox.ts';
import type { Outcome } from './run-state.ts';
import { Tally } from './tally.ts';

export function interruptedBy(cause: string): Outcome {
  return { status: 'interrupted', error: { kind: 'stopped', message: `${cause} Send a message to resume.` } };
}

/** Closes out what a host that died left open. An idle run had finished its work, so it has succeeded. */
export function recoverRuns(store: RunStore, journal: Journal, log: DecisionLog): void {
  const by = 'Belay stopped';
  const cards = Map.groupBy(log.withdrawOpen(by), ({ runId }) => runId);
  const at = Date.now();
  for (const summary of store.live()) {
    const run = { ...summary, answer: store.get(summary.id)?.answer ?? null };
    run.background = undefined;
    run.quotaWait = undefined;
    if (run.status === 'idle') run.status = run.interrupted ? 'cancelled' : 'succeeded';
    else {
      const { status, error } = interruptedBy('Belay stopped unexpectedly during this run.');
      for (const { approvalId } of cards.get(run.id) ?? []) {
        journal.append(run, { type: 'decision', approvalId, outcome: 'withdrawn', by, decider: { kind: 'belay' } }, at);
      }
      for (const event of closeTurn(run, { status, error }, [])) {
        new Tally(run).add(event, at);
        journal.append(run, event, at);
      }
      Object.assign(run, { status, error, endedAt: at, progress: { ...run.progress, action: null } });
    }
    journal.touch(run);
  }
  journal.flush();
}
