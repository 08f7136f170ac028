import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';

export interface LastTurn {
  /** Its message, unless the turn was so long that it lies too far back. */
  prompt: string | undefined;
  /** Whether that message reached the agent. If not, it is among `leftOver`. */
  wasDelivered: boolean;
  /** Ids of the messages that its ending left unsent. What an earlier Stop left was held back on purpose. */
  leftOver: string[];
}

/** What there is to take up of a run that was cut short. */
export async function readLastTurn({ id, messages, lastSeq }: RunSummary): Promise<LastTurn> {
  const events = (await call('runs.eventsBefore', { id, before: lastSeq + 1 })).map(({ event }) => event);
  const unsent = events.findLast((event) => event.type === 'turn-end')?.unsent ?? [];
  const leftOver = messages.map((message) => message.id).filter((messageId) => unsent.includes(messageId));
  const latest = events.findLast((event) => event.type === 'prompt');
  return { prompt: latest?.text, wasDelivered: !leftOver.includes(latest?.messageId ?? ''), leftOver };
}
