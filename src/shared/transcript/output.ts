import type { Call } from '../api/index.ts';
import type { RunEvent, StoredEvent } from '../event.ts';
import { withAttachmentNames } from '../message.ts';
import { stripControls } from '../text.ts';
import { asideText } from './aside.ts';
import { type Item, Outline } from './outline.ts';

/** A longer line comes in parts, so that any of them fits a reply. */
const MAX_LINE_CHARS = 4000;
const LINE_PART = new RegExp(`.{1,${MAX_LINE_CHARS}}`, 'gsu');
/** Characters of the outline. Only recent steps can still get a result. */
const REMEMBERED = 1_000_000;

export interface OutputLine {
  text: string;
  /** Set on each part of a long line but the last: no line feed follows it. */
  continues: boolean;
}

/** The text as it was written, without a closing line feed. */
export function joinLines(lines: OutputLine[]): string {
  return lines
    .map(({ text, continues }, index) => (continues || index === lines.length - 1 ? text : `${text}\n`))
    .join('');
}

function partsOf(line: string): OutputLine[] {
  const parts = line.length <= MAX_LINE_CHARS ? [line] : (line.match(LINE_PART) ?? []);
  return parts.map((text, index) => ({ text, continues: index < parts.length - 1 }));
}

/**
 * Writes down what each event adds to the outline, as plain lines. Unlike a pane it only ever appends, so a line keeps
 * its number while the run goes on, and it leaves nothing out.
 */
export class OutputWriter {
  readonly #outline = new Outline({ cwd: '', compact: true });
  #open = '';
  #openKey: string | undefined;

  /** The lines that the event completes. */
  add(stored: StoredEvent): OutputLine[] {
    const { event } = stored;
    const item = this.#outline.add(stored);
    this.#outline.trim(REMEMBERED);
    if (!item) return [];
    const isPiece = event.type === 'text' || event.type === 'reasoning' || event.type === 'tool-output';
    const continues = isPiece && item.key === this.#openKey;
    const closed = continues ? [] : this.end();
    const label = continues
      ? ''
      : (item.actor ? '[sub-agent] ' : '') + (item.type === 'reasoning' ? '[thinking] ' : '');
    const lines = `${this.#open}${label}${stripControls(textOf(event, item))}`.split('\n').flatMap(partsOf);
    this.#open = lines.pop()?.text ?? '';
    this.#openKey = item.key;
    return [...closed, ...lines, ...(isPiece ? [] : this.end())];
  }

  /** The line that is still being written, if any. */
  end(): OutputLine[] {
    const text = this.#open;
    this.#open = '';
    this.#openKey = undefined;
    return text === '' ? [] : [{ text, continues: false }];
  }
}

function textOf(event: RunEvent, item: Item): string {
  switch (event.type) {
    case 'text':
    case 'reasoning':
      return event.text;
    case 'prompt':
      return `> ${withAttachmentNames(event)}`;
    case 'queued-prompt':
      return `[queued] ${withAttachmentNames(event)}`;
    case 'dropped-prompt':
      return `[removed from the queue] ${item.type === 'queued-prompt' ? item.text : ''}`;
    case 'todos':
    case 'image':
    case 'rewound':
      return `[info] ${asideText(event)}`;
    case 'plan':
      return `[plan]\n${event.text}`;
    case 'tool-call':
      return `[${event.kind}] ${event.title}`;
    case 'tool-output':
      return event.text;
    case 'tool-result': {
      const step = item.type === 'step' ? item.step : undefined;
      // Live output can miss its start, so the result is repeated unless all of it was seen.
      const seen = (step?.streamed ?? 0) >= event.output.trim().length;
      const status = step?.state === 'denied' ? 'denied' : event.status;
      const code = event.exitCode ? `, exit code ${event.exitCode}` : '';
      return `${seen ? '' : `${event.output.trimEnd()}\n`}[${status}${code}]`;
    }
    case 'diff':
      return event.changes.map(({ kind, path, diff }) => `[${kind}] ${path}\n${diff.trimEnd()}`).join('\n');
    case 'sub-agent':
      return `[sub-agent ${event.state}] ${event.name ?? event.id}`;
    case 'approval':
      return `[asks] ${event.summary}`;
    case 'decision':
      return `[${event.outcome}: ${event.by}]${event.message ? ` ${event.message}` : ''}`;
    case 'notice':
      return `[${event.level}] ${event.text}`;
    case 'turn-end':
      return `[${event.status}]${event.error ? ` ${event.error.message}` : ''}`;
    case 'usage':
    case 'unknown':
      return '';
  }
}

/** A run's output so far, a page of events at a time. */
export async function* readOutput(call: Call, id: number): AsyncGenerator<OutputLine[]> {
  const { lastSeq } = await call('runs.get', { id });
  const writer = new OutputWriter();
  for (let after = 0; after < lastSeq; ) {
    const page = await call('runs.events', { id, after });
    yield page.flatMap((stored) => writer.add(stored));
    after = page.at(-1)?.seq ?? lastSeq;
  }
  yield writer.end();
}

/** The same as texts that each end where a line does, for a reader with no limit on a line. */
export async function* readWholeLines(call: Call, id: number): AsyncGenerator<string> {
  let held: OutputLine[] = [];
  for await (const page of readOutput(call, id)) {
    const whole = page.findLastIndex(({ continues }) => !continues) + 1;
    if (whole > 0) yield joinLines(held.concat(page.slice(0, whole)));
    held = whole > 0 ? page.slice(whole) : held.concat(page);
  }
}
