import type { RunEvent } from '../../shared/event.ts';
import type { Run } from '../../shared/run.ts';
import { RunEstimator } from '../providers/cost/estimate.ts';
import { originOf, type Redactor } from '../storage/masking/redact.ts';
import { isPiece, type Journal } from './journal.ts';
import { Tally } from './tally.ts';

const MAX_TOOL_OUTPUT_CHARS = 1_000_000;
const PAUSE_MS = 500;
const MASKED_WARNING =
  'Belay replaced what looks like a credential with [redacted] in this run. The agent and the files have the true text, so do not copy [redacted] into code.';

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
  readonly #estimator = new RunEstimator();
  readonly #streams = new Map<string, OpenStream>();
  /** Whether this turn has had something masked, and whether its record says so yet. */
  #masking: 'none' | 'untold' | 'told' = 'none';

  constructor(run: Run, journal: Journal, redactor: Redactor) {
    this.tally = new Tally(run);
    this.#run = run;
    this.#journal = journal;
    this.#redactor = redactor;
  }

  record(event: RunEvent): void {
    this.#flush((open) => completes(event, open));
    if (event.type === 'prompt') this.#masking = 'none';
    if (event.type === 'turn-end') this.#estimator.endTurn();
    if (isPiece(event)) {
      const key = `${event.type} ${event.id}`;
      const stream = this.#streams.get(key) ?? this.#open({ ...event, text: '' });
      this.#streams.set(key, stream);
      stream.pause.refresh();
      this.#store({ ...event, text: this.#noting(() => stream.masker.push(event.text)) });
      return;
    }
    const priced = event.type === 'usage' ? this.#estimator.price(event, this.#run.options.model) : event;
    const masked = this.#noting(() => this.#redactor.event(priced));
    if (event.type === 'turn-end') this.#warnOfMasking();
    this.#store(masked.type === 'tool-result' ? { ...masked, output: elideMiddle(masked.output) } : masked);
    // In the middle of a message, the warning would split it.
    if (this.#streams.size === 0) this.#warnOfMasking();
  }

  /** Lets out the text that was held back in case it began a credential. */
  flush(): void {
    this.#flush(() => true);
  }

  #noting<Result>(mask: () => Result): Result {
    const before = this.#redactor.maskedCount;
    const result = mask();
    if (this.#masking === 'none' && this.#redactor.maskedCount > before) this.#masking = 'untold';
    return result;
  }

  #warnOfMasking(): void {
    if (this.#masking !== 'untold') return;
    this.#masking = 'told';
    this.#store({ type: 'notice', level: 'warning', text: MASKED_WARNING });
  }

  #open(event: OpenStream['event']): OpenStream {
    const masker = this.#redactor.stream(originOf(event));
    const release = (): void => this.#store({ ...event, text: this.#noting(masker.release) });
    return { event, masker, pause: setTimeout(release, PAUSE_MS) };
  }

  #flush(isComplete: (open: OpenStream['event']) => boolean): void {
    for (const [key, { event, masker, pause }] of this.#streams) {
      if (!isComplete(event)) continue;
      this.#streams.delete(key);
      clearTimeout(pause);
      this.#store({ ...event, text: this.#noting(masker.flush) });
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
