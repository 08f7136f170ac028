import type { RunEvent } from '../../shared/event.ts';
import type { Run } from '../../shared/run.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import { isPiece, type Journal } from './journal.ts';
import { Tally } from './tally.ts';

const MAX_TOOL_OUTPUT_CHARS = 1_000_000;
const PAUSE_MS = 500;

interface OpenStream {
  event: Extract<RunEvent, { text: string; id: string }>;
  masker: ReturnType<Redactor['stream']>;
  /** Fires when the text pauses, so that its last word is not left half-written. */
  pause: NodeJS.Timeout;
}

/** The one way into a run's record: masks credentials, then tallies and journals. */
export class Recorder {
  readonly tally: Tally;
  readonly #run: Run;
  readonly #journal: Journal;
  readonly #redactor: Redactor;
  readonly #streams = new Map<string, OpenStream>();

  constructor(run: Run, journal: Journal, redactor: Redactor) {
    this.tally = new Tally(run);
    this.#run = run;
    this.#journal = journal;
    this.#redactor = redactor;
  }

  record(event: RunEvent): void {
    this.#flush((open) => completes(event, open));
    if (isPiece(event)) {
      const key = `${event.type} ${event.id}`;
      const stream = this.#streams.get(key) ?? this.#open({ ...event, text: '' });
      this.#streams.set(key, stream);
      stream.pause.refresh();
      this.#store({ ...event, text: stream.masker.push(event.text) });
      return;
    }
    const masked = this.#redactor.value(event);
    this.#store(masked.type === 'tool-result' ? { ...masked, output: elideMiddle(masked.output) } : masked);
  }

  /** Lets out the text that was held back in case it began a credential. */
  flush(): void {
    this.#flush(() => true);
  }

  #open(event: OpenStream['event']): OpenStream {
    const masker = this.#redactor.stream();
    return { event, masker, pause: setTimeout(() => this.#store({ ...event, text: masker.release() }), PAUSE_MS) };
  }

  #flush(isComplete: (open: OpenStream['event']) => boolean): void {
    for (const [key, { event, masker, pause }] of this.#streams) {
      if (!isComplete(event)) continue;
      this.#streams.delete(key);
      clearTimeout(pause);
      this.#store({ ...event, text: masker.flush() });
    }
  }

  #store(event: RunEvent): void {
    if (isPiece(event) && event.text === '') return;
    const at = Date.now();
    this.tally.add(event, at);
    this.#journal.append(this.#run, event, at);
  }
}

/** Whether `next` shows that a stream has ended. Other agents' events and usage reports can arrive in mid-word. */
function completes(next: RunEvent, open: OpenStream['event']): boolean {
  if (next.type === 'turn-end') return true;
  if (open.type === 'tool-output') return next.type === 'tool-result' && next.id === open.id;
  if (next.type === 'sub-agent') return next.id === open.agentId && next.state !== 'running';
  if (next.agentId !== open.agentId) return false;
  if (next.type === 'text' || next.type === 'reasoning') return next.type !== open.type || next.id !== open.id;
  return next.type === 'tool-call' || next.type === 'plan' || next.type === 'approval';
}

export function elideMiddle(output: string): string {
  const excess = output.length - MAX_TOOL_OUTPUT_CHARS;
  if (excess <= 0) return output;
  const half = MAX_TOOL_OUTPUT_CHARS / 2;
  return `${output.slice(0, half)}\n[${excess} characters left out]\n${output.slice(-half)}`.toWellFormed();
}
