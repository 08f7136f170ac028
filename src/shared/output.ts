import type { Call } from './api/index.ts';
import type { RunEvent } from './event.ts';
import { stripControls } from './text.ts';

/** Longer lines are folded, so that any of them fits a reply. */
const MAX_LINE_CHARS = 4000;

/**
 * Turns events into plain lines. Unlike a pane it only ever appends, so a line keeps its number while the run goes on,
 * and it leaves nothing out.
 */
export class OutputWriter {
  #open = '';
  #openKey = '';
  readonly #streamed = new Map<string, number>();

  /** The lines that the event completes. */
  add(event: RunEvent): string[] {
    const text = this.#textOf(event);
    if (text === null) return [];
    const isPiece = event.type === 'text' || event.type === 'reasoning' || event.type === 'tool-output';
    const key = isPiece ? `${event.type} ${event.id}` : '';
    const continues = isPiece && key === this.#openKey;
    const closed = continues ? [] : this.end();
    const label = continues
      ? ''
      : (event.agentId ? '[sub-agent] ' : '') + (event.type === 'reasoning' ? '[thinking] ' : '');
    const lines = `${this.#open}${label}${stripControls(text)}`.split('\n').flatMap(fold);
    this.#open = lines.pop() ?? '';
    this.#openKey = key;
    return [...closed, ...lines, ...(isPiece ? [] : this.end())];
  }

  /** The line that is still being written, if any. */
  end(): string[] {
    const open = this.#open;
    this.#open = '';
    this.#openKey = '';
    return open === '' ? [] : [open];
  }

  #textOf(event: RunEvent): string | null {
    switch (event.type) {
      case 'text':
      case 'reasoning':
        return event.text;
      case 'prompt':
        return `> ${event.text}`;
      case 'queued-prompt':
        return `[queued] ${event.text}`;
      case 'plan':
        return `[plan]\n${event.text}`;
      case 'tool-call':
        return `[${event.kind}] ${event.title}`;
      case 'tool-output':
        this.#streamed.set(event.id, (this.#streamed.get(event.id) ?? 0) + event.text.length);
        return event.text;
      case 'tool-result': {
        // Live output can miss its start, so the result is repeated unless all of it was seen.
        const seen = (this.#streamed.get(event.id) ?? 0) >= event.output.trim().length;
        this.#streamed.delete(event.id);
        const code = event.exitCode ? `, exit code ${event.exitCode}` : '';
        return `${seen ? '' : `${event.output.trimEnd()}\n`}[${event.status}${code}]`;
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
        return null;
    }
  }
}

function fold(line: string): string[] {
  return line.length <= MAX_LINE_CHARS ? [line] : (line.match(new RegExp(`.{1,${MAX_LINE_CHARS}}`, 'gsu')) ?? []);
}

/** A run's output so far, a page of events at a time. */
export async function* readOutput(call: Call, id: number): AsyncGenerator<string[]> {
  const { lastSeq } = await call('runs.get', { id });
  const writer = new OutputWriter();
  for (let after = 0; after < lastSeq; ) {
    const page = await call('runs.events', { id, after });
    yield page.flatMap(({ event }) => writer.add(event));
    after = page.at(-1)?.seq ?? lastSeq;
  }
  yield writer.end();
}
