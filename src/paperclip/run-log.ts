import type { AdapterExecutionContext, TranscriptEntry } from '@paperclipai/adapter-utils';
import type { RunEvent } from '../shared/event.ts';
import { clip } from '../shared/text.ts';

/** Paperclip cuts the middle out of a chunk over 64 K characters, and JSON can make six of one. */
const MAX_TEXT_CHARS = 8000;
const PIECE = new RegExp(`.{1,${MAX_TEXT_CHARS}}`, 'gsu');

type Untimed<Entry> = Entry extends unknown ? Omit<Entry, 'ts'> : never;
type LogLine = Untimed<TranscriptEntry>;

/** Writes a run to Paperclip's log as lines of JSON, each already an entry of its transcript. */
export class RunLog {
  readonly #onLog: AdapterExecutionContext['onLog'];
  readonly #calls = new Map<string, string>();
  /** The message that the last line was a piece of. */
  #open: { kind: string; id: string } | undefined;

  constructor(onLog: AdapterExecutionContext['onLog']) {
    this.#onLog = onLog;
  }

  note(text: string): Promise<void> {
    return this.#write({ kind: 'system', text: clip(text, MAX_TEXT_CHARS) });
  }

  problem(text: string): Promise<void> {
    return this.#write({ kind: 'stderr', text: clip(text, MAX_TEXT_CHARS) });
  }

  async add(event: RunEvent): Promise<void> {
    switch (event.type) {
      case 'text':
        // A sub-agent's words are working notes, not the answer.
        return this.#stream(event.agentId ? 'thinking' : 'assistant', event.id, event.text);
      case 'reasoning':
        return this.#stream('thinking', event.id, event.text);
      case 'plan':
        return this.#stream('assistant', 'plan', event.text);
      case 'tool-call': {
        if (this.#calls.get(event.id) === event.title) return;
        this.#calls.set(event.id, event.title);
        const title = clip(event.title, MAX_TEXT_CHARS);
        const [name, input] = event.kind === 'run' ? ['shell', { command: title }] : [event.kind, title];
        return this.#write({ kind: 'tool_call', name, input, toolUseId: event.id });
      }
      case 'tool-result': {
        const content = clip(event.status === 'denied' ? `Denied. ${event.output}` : event.output, MAX_TEXT_CHARS);
        return this.#write({ kind: 'tool_result', toolUseId: event.id, content, isError: event.status !== 'ok' });
      }
      case 'approval':
        return this.note(
          `Waiting for approval ${event.approvalId} in Belay's window, or "belay approvals": ${event.summary}`,
        );
      case 'decision':
        return this.note(
          `Approval ${event.approvalId} was ${event.outcome} (${event.by}). ${event.message ?? ''}`.trim(),
        );
      case 'sub-agent':
        return this.note(`Sub-agent ${event.name ?? event.id}: ${event.state}`);
      case 'queued-prompt':
        return this.#write({ kind: 'user', text: clip(event.text, MAX_TEXT_CHARS) });
      case 'notice':
        if (event.level === 'warning') return this.problem(`Warning: ${event.text}`);
        return event.level === 'error' ? this.problem(event.text) : this.note(event.text);
    }
  }

  /** Paperclip joins neighbouring pieces of one kind, so a new message brings its own break. */
  async #stream(kind: 'assistant' | 'thinking', id: string, text: string): Promise<void> {
    const gap = this.#open?.kind === kind && this.#open.id !== id ? '\n\n' : '';
    for (const piece of (gap + text).match(PIECE) ?? []) await this.#write({ kind, text: piece, delta: true });
    this.#open = { kind, id };
  }

  #write(line: LogLine): Promise<void> {
    this.#open = undefined;
    return this.#onLog('stdout', `${JSON.stringify(line)}\n`);
  }
}
