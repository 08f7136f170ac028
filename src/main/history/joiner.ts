import type { RunEvent, StoredEvent } from '../../shared/event.ts';
import type { Put } from '../providers/records/reader.ts';
import { isPiece } from '../runs/journal.ts';

/** An event is stored and indexed anew each time that it grows, so a longer message goes on in another. */
const MAX_CHARS = 1_000_000;

/** Joins the pieces of each message or running tool into one event, which stands where the first piece did. */
export class Joiner {
  /** A new joiner that starts at this event gives the same events with the same keys. */
  restartAt: number;
  readonly #keyPrefix: string;
  /** By tool call, and by agent for its words. */
  readonly #open = new Map<string, Put>();

  constructor(keyPrefix: string, firstSeq: number) {
    this.#keyPrefix = keyPrefix;
    this.restartAt = firstSeq;
  }

  /** The events that the page adds or changes. */
  join(page: StoredEvent[]): Put[] {
    const puts = new Set<Put>();
    for (const { seq, at, event } of page) {
      if (event.type === 'unknown') continue;
      const isTool = event.type === 'tool-output' || event.type === 'tool-result';
      const lane = isTool ? `tool ${event.id}` : `agent ${event.agentId ?? ''}`;
      const open = this.#open.get(lane);
      const whole = open && joined(open.event, event);
      const put = whole ? Object.assign(open, { event: whole }) : { key: `${this.#keyPrefix}:${seq}`, at, event };
      puts.add(put);

      if (isPiece(event)) this.#open.set(lane, put);
      else if (event.type === 'turn-end') this.#open.clear();
      else if (!['usage', 'queued-prompt', 'dropped-prompt'].includes(event.type)) this.#open.delete(lane);
      if (this.#open.size === 0) this.restartAt = seq + 1;
      else if (this.#open.size === 1 && isPiece(event) && !whole) this.restartAt = seq;
    }
    return [...puts];
  }
}

function joined(earlier: RunEvent, next: RunEvent): RunEvent | undefined {
  if (next.type === 'tool-result') return next;
  if (!isPiece(earlier) || !isPiece(next) || earlier.type !== next.type || earlier.id !== next.id) return undefined;
  const text = earlier.text + next.text;
  if (next.type === 'tool-output') return { ...earlier, text: text.slice(-MAX_CHARS) };
  return text.length > MAX_CHARS ? undefined : { ...earlier, text };
}
