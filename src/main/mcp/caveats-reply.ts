import type { RunReport } from '../../shared/run.ts';
import { clip } from '../../shared/text.ts';
import { takeFitting } from './tool.ts';

const DENIED_BUDGET = 5000;
const UNSENT_BUDGET = 3000;
const EARLIER_BUDGET = 6000;

export interface Caveats {
  denied: string[];
  warnings: string[];
  /** Absent when there are none, as is `earlierTurns`. */
  unsent?: { id: string; text: string }[];
  /** Messages that the agent does not have yet. */
  queued?: { id: string; text: string }[];
  earlierTurns?: RunReport['earlierTurns'];
}

/** What every reply about a run says besides its answer. Whatever does not fit is counted in a warning. */
export function caveatsReply(run: RunReport): Caveats {
  const allUnsent = run.messages.filter(({ state }) => state === 'unsent');
  const unsent = takeFitting(
    allUnsent.map(({ id, preview }) => ({ id, text: preview })),
    UNSENT_BUDGET,
  );
  const waiting = run.messages.filter(({ state, stage }) => state === 'queued' && stage !== 'sending');
  const queued = takeFitting(
    waiting.map(({ id, preview }) => ({ id, text: preview })),
    UNSENT_BUDGET,
  );
  const denied = takeFitting(run.denied, DENIED_BUDGET);
  const latestFirst = run.earlierTurns
    .toReversed()
    .map((turn) => ({ ...turn, error: turn.error && clip(turn.error, 500) }));
  const earlierTurns = takeFitting(latestFirst, EARLIER_BUDGET).toReversed();
  const leftOut = Object.entries({
    denials: run.denied.length - denied.length,
    'unsent messages': allUnsent.length - unsent.length,
    'queued messages': waiting.length - queued.length,
    'earlier turns': run.earlierTurns.length - earlierTurns.length,
  }).flatMap(([what, count]) =>
    count > 0 ? `Left out of this reply, and in the run's output: ${what} (${count}).` : [],
  );
  return {
    denied,
    warnings: [...run.warnings, ...leftOut],
    unsent: unsent.length > 0 ? unsent : undefined,
    queued: queued.length > 0 ? queued : undefined,
    earlierTurns: earlierTurns.length > 0 ? earlierTurns : undefined,
  };
}
