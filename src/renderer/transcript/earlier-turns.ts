import type { RunEvent, StoredEvent } from '../../shared/event.ts';
import { call } from '../host/connection.ts';
import { useRuns } from '../stores/runs.ts';

/** Events. The rest is a click away, in History. */
const SHOWN = 2000;

const notice = (text: string): RunEvent => ({ type: 'notice', level: 'info', text });

/**
 * What a run's conversation held before the run took it up, from History. The events are numbered below zero, so that
 * they come before the run's own.
 */
export async function earlierTurns(runId: number): Promise<StoredEvent[]> {
  const run = useRuns.getState().byId.get(runId);
  if (!run?.resumed || run.conversationId === null) return [];
  const { provider, conversationId, createdAt } = run;
  // History may leave this folder out, or be unable to read the CLI's record.
  const found = await call('history.get', { provider, conversationId }).catch(() => undefined);
  if (!found) return [];

  let earlier: StoredEvent[] = [];
  for (let after = Math.max(0, found.lastSeq - run.lastSeq - SHOWN); after < found.lastSeq; ) {
    const page = await call('history.events', { id: found.id, after, limit: SHOWN });
    const older = page.filter(({ at }) => at < createdAt);
    earlier = [...earlier, ...older].slice(-SHOWN);
    if (older.length < page.length) break;
    after = page.at(-1)?.seq ?? found.lastSeq;
  }
  const [first] = earlier;
  if (!first) return [];
  const events = [
    ...(first.seq > 1 ? [{ at: first.at, event: notice('The start of this conversation is in History.') }] : []),
    ...earlier,
    // Not every record ends its turns, and a step that is left open would read as running.
    { at: createdAt, event: { type: 'turn-end', status: 'succeeded' } as const },
    { at: createdAt, event: notice('Resumed here.') },
  ];
  return events.map((each, index) => ({ ...each, seq: index - events.length }));
}
