import type { StoredEvent } from '../../../shared/event.ts';
import { messageOf } from '../../../shared/failure.ts';
import { PaneLines, type PaneOptions } from '../../../shared/transcript/pane-lines.ts';
import { call } from '../../host/connection.ts';
import { pause, RETRY_MS } from '../../host/follow.ts';
import { earlierTurns } from '../../transcript/earlier-turns.ts';
import type { Painter } from './painter.ts';

/** About how many rows a pane keeps, and how many more each request for earlier output allows. */
const ROWS = 1000;
const PAGE = 2000;
const BEAT_MS = 50;

/** How much of a run to show: from the page of events before `before`, and about `rows` rows at most. */
export interface Extent {
  before: number;
  rows: number;
}

export const LATEST: Extent = { before: Number.MAX_SAFE_INTEGER, rows: ROWS };

/** A wait cannot be called off, so a pane that comes back takes up the one it left. */
const waits = new Map<string, Promise<StoredEvent[]>>();

function eventsAfter(id: number, after: number, wait: boolean): Promise<StoredEvent[]> {
  const key = `${id} ${after}`;
  const request =
    waits.get(key) ?? call('runs.events', { id, after, limit: PAGE, wait }).finally(() => waits.delete(key));
  waits.set(key, request);
  return request;
}

export interface FeedState {
  /** The extent to ask for next, if there is earlier output. */
  earlier?: () => Extent;
  error?: string;
}

interface Feed {
  runId: number;
  extent: Extent;
  options: PaneOptions;
  painter: Painter;
  signal: AbortSignal;
  report(state: FeedState): void;
}

/** Draws a run until the signal aborts. It asks for a page only once the last is parsed, so nothing piles up. */
export async function feedRun({ runId: id, extent, options, painter, signal, report }: Feed): Promise<void> {
  const transcript = new PaneLines(options);
  const earlier = (): Extent => ({ before: transcript.firstSeq, rows: Math.ceil(transcript.size()) + ROWS });
  let [caughtUpAt, started, failed] = [0, false, false];
  while (!signal.aborted) {
    try {
      if (!started && extent !== LATEST) caughtUpAt = (await call('runs.get', { id })).lastSeq;
      const page = started
        ? await eventsAfter(id, transcript.lastSeq, !failed)
        : await call('runs.eventsBefore', { id, before: extent.before, limit: PAGE });
      const opening = !started && (page[0]?.seq ?? 1) === 1 ? await earlierTurns(id) : [];
      if (signal.aborted) return;
      [started, failed] = [true, false];
      for (const stored of [...opening, ...page]) transcript.add(stored);
      transcript.trim(extent.rows);
      // Reading earlier output replays what is on the screen, which must not blink out meanwhile.
      if (transcript.lastSeq < caughtUpAt) continue;
      await painter.show(transcript.blocks());
      if (!signal.aborted) report({ earlier: transcript.firstSeq > 1 ? earlier : undefined });
      // On a beat that all panes share, so that they are drawn in one frame and the frames between are free.
      await pause(BEAT_MS - (performance.now() % BEAT_MS));
    } catch (error) {
      // The next request does not wait, so that the error goes as soon as it is over.
      failed = true;
      if (!signal.aborted) report({ error: messageOf(error) });
      await pause(RETRY_MS);
    }
  }
}
