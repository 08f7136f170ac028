import type { RunEvent, StoredEvent } from '../../shared/event.ts';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { useRuns } from '../stores/runs.ts';

/** Events. The rest is a click away, in History. */
const SHOWN = 2000;

const notice = (text: string): RunEvent => ({ type: 'notice', level: 'info', text });

async function fromHistory(run: RunSummary): Promise<StoredEvent[]> {
  const { id, provider, createdAt } = run;
  const conversationId = run.forkedConversationId ?? run.conversationId;
  if (conversationId === null) return [];
  // History may leave this folder out, or be unable to read the CLI's record.
  const found = await call('history.get', { provider, conversationId }).catch(() => undefined);
  if (!found) return [];

  const { lastSeq } = await call('runs.get', { id });
  let earlier: StoredEvent[] = [];
  for (let after = Math.max(0, found.lastSeq - lastSeq - SHOWN); after < found.lastSeq; ) {
    const page = await call('history.events', { id: found.id, after, limit: SHOWN });
    const older = page.filter(({ at }) => at < createdAt);
    earlier = [...earlier, ...older].slice(-SHOWN);
    if (older.length < page.length) break;
    after = page.at(-1)?.seq ?? found.lastSeq;
  }
  return earlier;
}

async function fromSource({ runId, seq }: { runId: number; seq: number }): Promise<StoredEvent[]> {
  // The source may have been deleted since.
  const page = await call('runs.eventsBefore', { id: runId, before: seq + 1, limit: SHOWN }).catch(() => []);
  const forgotten = page.flatMap(({ seq: to, event }) => (event.type === 'rewound' ? { from: event.fromSeq, to } : []));
  return page.filter(
    ({ seq: each, event }) =>
      event.type !== 'queued-prompt' && !forgotten.some(({ from, to }) => each >= from && each <= to),
  );
}

/**
 * What a run's conversation held before the run took it up or was forked. The events are numbered below zero, so that
 * they come before the run's own.
 */
export async function earlierTurns(runId: number): Promise<StoredEvent[]> {
  const run = useRuns.getState().byId.get(runId);
  if (!run?.resumed && !run?.forkedFrom) return [];
  const { forkedFrom, createdAt } = run;
  const earlier = await (forkedFrom ? fromSource(forkedFrom) : fromHistory(run));
  const [first] = earlier;
  if (!first) return [];
  const takenUp = run.forkedConversationId ? 'Forked here.' : 'Resumed here.';
  const seam = forkedFrom ? `Forked here, from #${forkedFrom.runId}.` : takenUp;
  const events = [
    ...(first.seq > 1 ? [{ at: first.at, event: notice('The start of this conversation is in History.') }] : []),
    ...earlier,
    // Not every record ends its turns, and a step that is left open would read as running.
    { at: createdAt, event: { type: 'turn-end', status: 'succeeded' } as const },
    { at: createdAt, event: notice(seam) },
  ];
  return events.map((each, index) => ({ ...each, seq: index - events.length }));
}
