import { setImmediate } from 'node:timers/promises';
import type { ForkPoint } from '../../shared/conversation.ts';
import type { RunEvent } from '../../shared/event.ts';
import type { Message } from '../../shared/message.ts';
import type { RunSummary } from '../../shared/run.ts';
import type { Recollection } from '../projects/undo/news.ts';
import type { RunStore } from '../storage/run-store.ts';
import { Brief } from './brief.ts';
import type { Recorder } from './recorder.ts';

/** A turn that its agent still knows. */
export interface KnownTurn {
  prompt: Extract<RunEvent, { type: 'prompt' }>;
  fromSeq: number;
  beganAt: number;
  /** Absent until it has ended. */
  end?: { seq: number; turn: number | undefined; point: ForkPoint | undefined };
}

/** Oldest first, as things stood at the event `untilSeq`. Rewound turns are left out. */
export function knownTurns(store: RunStore, id: number, untilSeq = Number.POSITIVE_INFINITY): KnownTurn[] {
  let turns: KnownTurn[] = [];
  for (const { seq, at, event } of store.turnEdges(id)) {
    if (seq > untilSeq) break;
    const last = turns.at(-1);
    if (event.type === 'prompt' && !event.steered) turns.push({ prompt: event, fromSeq: seq, beganAt: at });
    else if (event.type === 'rewound') turns = turns.filter(({ fromSeq }) => fromSeq < event.fromSeq);
    // A turn that pauses ends as `waiting`, and goes on without a prompt.
    else if (event.type === 'turn-end' && last && event.status !== 'waiting') {
      last.end ??= { seq, turn: event.turn, point: event.point };
    }
  }
  return turns;
}

export function recollectionOf(turns: KnownTurn[]): Recollection {
  return {
    lastToldAt: turns.at(-1)?.beganAt ?? Number.POSITIVE_INFINITY,
    // A turn that was paused spans several numbers.
    hasTurn: (number) => turns.some(({ prompt: { turn = 0 }, end }) => turn <= number && number <= (end?.turn ?? turn)),
  };
}

/** The events that a run's agent knows of, beginning with those of the run that it was forked from. */
export async function* knownEvents(store: RunStore, run: RunSummary, untilSeq: number): AsyncGenerator<RunEvent> {
  const source = run.forkedFrom && store.get(run.forkedFrom.runId);
  if (run.forkedFrom && source) yield* knownEvents(store, source, run.forkedFrom.seq);
  const forgotten = store
    .turnEdges(run.id)
    .flatMap(({ seq, event }) => (event.type === 'rewound' && seq <= untilSeq ? { from: event.fromSeq, to: seq } : []));
  for (let after = 0; after < untilSeq; ) {
    // A long run must not starve the others.
    await setImmediate();
    const page = store.eventsAfter(run.id, after, Math.min(500, untilSeq - after));
    for (const { seq, event } of page) if (!forgotten.some(({ from, to }) => seq >= from && seq <= to)) yield event;
    after = page.at(-1)?.seq ?? untilSeq;
  }
}

/** Leads the first message of a conversation that its CLI could not fork with a brief of what came before. */
export async function withSummary(
  message: Message,
  store: RunStore,
  run: RunSummary,
  recorder: Recorder,
): Promise<Message> {
  const current = knownTurns(store, run.id).at(-1);
  const brief = new Brief();
  for await (const event of knownEvents(store, run, current ? current.fromSeq - 1 : run.lastSeq)) brief.add(event);
  const source = run.forkedFrom ? store.get(run.forkedFrom.runId) : run;
  const warnings = [
    ...brief.warnings(),
    ...(source
      ? []
      : ['The run that this one was forked from has been deleted, so the agent does not know its turns.']),
    ...(source?.resumed ? [`The summary has only what was said since run ${source.id} took up the conversation.`] : []),
  ];
  recorder.record({ type: 'notice', level: 'info', text: 'The agent gets a summary of the earlier turns.' });
  for (const text of warnings) recorder.record({ type: 'notice', level: 'warning', text });
  const text = brief.text(source?.title ?? run.title, source?.provider ?? run.provider, '').trimEnd();
  return { ...message, parts: [{ type: 'text', text }, ...message.parts] };
}
