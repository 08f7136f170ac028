import type { RunEvent, StoredEvent } from '../event.ts';
import { hasEnded } from '../run.ts';
import { oneLine } from '../text.ts';
import { STATUS_LABELS } from './format.ts';
import { type Line, paragraph, type Span, span, type Tone } from './line.ts';
import { type Step, stepLines } from './step.ts';
import { isOpen, stepChange } from './step-events.ts';

/** Text that grows. A long one is a chain of passages, so that it can be redrawn and dropped in parts. */
interface Passage {
  lead: Span[];
  tone: Tone;
  text: string;
  continues?: boolean;
  /** Set when another continues it, so that its closing blank lines count. */
  full?: boolean;
}

interface Entry {
  seq: number;
  /** How later events find it. */
  key: string;
  content: Step | Passage;
  /** Made on demand, and replaced whenever the content changes. */
  lines?: Line[];
}

export interface TranscriptOptions {
  cwd: string;
  /** Whether tool output and diffs are shown in full. */
  detailed: boolean;
}

const PASSAGE_CHARS = 2000;
const LONGEST_LINE = 20_000;
const GAP: Line[] = [[]];
const NOTICES = {
  info: span('muted', 'i '),
  retry: span('ask', '↻ '),
  warning: span('ask', '! '),
  error: span('bad', '✕ '),
};

function isStep(content: Step | Passage): content is Step {
  return 'state' in content;
}

function sizeOf(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + 1 + line.reduce((chars, { text }) => chars + text.length, 0) / 80, 0);
}

/** Where a passage ends and the next begins, if it has grown long enough. Blank lines stay inside a passage. */
function findCut(text: string): { end: number; next: number } | undefined {
  const lineEnd = text.slice(PASSAGE_CHARS, LONGEST_LINE).search(/\n[^\n]/);
  if (lineEnd >= 0) return { end: PASSAGE_CHARS + lineEnd, next: PASSAGE_CHARS + lineEnd + 1 };
  if (text.length <= LONGEST_LINE) return undefined;
  const end = LONGEST_LINE - (/[\ud800-\udbff]/.test(text.charAt(LONGEST_LINE - 1)) ? 1 : 0);
  return { end, next: end };
}

/** Folds a run's events, from any point on, into the lines that a person reads. */
export class Transcript {
  readonly #options: TranscriptOptions;
  readonly #byKey = new Map<string, Entry>();
  readonly #agentNames = new Map<string, string>();
  readonly #entries: Entry[] = [];
  /** The earliest event whose lines are all still here. */
  firstSeq = 0;
  lastSeq = 0;

  constructor(options: TranscriptOptions) {
    this.#options = options;
  }

  add(stored: StoredEvent): void {
    const { event, seq } = stored;
    this.firstSeq ||= seq;
    this.lastSeq = seq;
    const actor = event.agentId === undefined ? undefined : (this.#agentNames.get(event.agentId) ?? 'Sub-agent');
    switch (event.type) {
      case 'text':
      case 'reasoning': {
        const tone = event.type === 'reasoning' ? 'thought' : actor ? 'muted' : 'plain';
        const lead = actor ? [span('muted', `${actor} › `)] : [];
        this.#write({ lead, tone, text: event.text }, `${event.type} ${event.agentId} ${event.id}`);
        break;
      }
      case 'prompt':
        this.#unqueue(event.messageId);
        this.#write({ lead: [span('busy', '❯ ')], tone: 'plain', text: event.text });
        break;
      case 'queued-prompt':
        this.#write(
          { lead: [span('muted', '○ queued ')], tone: 'muted', text: oneLine(event.text, 200) },
          `queued ${event.messageId ?? seq}`,
        );
        break;
      case 'plan':
        this.#write({ lead: [span('busy', '≡ ')], tone: 'plain', text: `Plan\n${event.text}` });
        break;
      case 'notice':
        this.#write({ lead: [NOTICES[event.level]], tone: NOTICES[event.level].tone, text: event.text });
        break;
      case 'turn-end':
        this.#endTurn(event);
        break;
      case 'approval':
      case 'decision':
        this.#changeStep(event.toolId ? `step ${event.toolId}` : `approval ${event.approvalId}`, stored, actor);
        break;
      case 'usage':
      case 'unknown':
        break;
      default:
        if (event.type === 'sub-agent' && event.name) this.#meetAgent(event.id, event.name);
        this.#changeStep(`step ${event.id}`, stored, actor);
    }
  }

  /** The lines in groups. A group that has not changed is the same array as last time. */
  blocks(): Line[][] {
    const blocks: Line[][] = [];
    let previous: Step | Passage | undefined;
    for (const entry of this.#entries) {
      const { content } = entry;
      const lines = this.#linesOf(entry);
      if (lines.length === 0) continue;
      if (previous && !(isStep(content) ? isStep(previous) : content.continues)) blocks.push(GAP);
      blocks.push(lines);
      previous = content;
    }
    return blocks;
  }

  /** Roughly how many rows it fills. */
  size(): number {
    return this.#entries.reduce((sum, entry) => sum + sizeOf(this.#linesOf(entry)), 0);
  }

  /** Once there are twice `rows`, drops all but about the last `rows`. Doing it seldom keeps redraws rare. */
  trim(rows: number): void {
    let [size, keepFrom] = [0, this.#entries.length];
    for (const entry of this.#entries.toReversed()) {
      if (size < rows) keepFrom--;
      size += sizeOf(this.#linesOf(entry));
      if (size > rows * 2) break;
    }
    if (size <= rows * 2) return;
    for (const entry of this.#entries.splice(0, keepFrom)) {
      if (this.#byKey.get(entry.key) === entry) this.#byKey.delete(entry.key);
      this.firstSeq = Math.max(entry.seq + 1, this.#entries[0]?.seq ?? 0);
    }
  }

  #linesOf(entry: Entry): Line[] {
    const { content } = entry;
    if (isStep(content)) {
      entry.lines ??= stepLines({ ...content, title: content.title || '(began earlier)' }, this.#options.detailed);
    } else {
      const text = content.text.replace(/^\n+/, '');
      entry.lines ??= text.trim() ? paragraph(content.lead, content.tone, content.full ? text : text.trimEnd()) : [];
    }
    return entry.lines;
  }

  #append(content: Step | Passage, key: string): Entry {
    const entry = { seq: this.lastSeq, key, content };
    this.#entries.push(entry);
    this.#byKey.set(key, entry);
    return entry;
  }

  #write(piece: Passage, key = `event ${this.lastSeq}`): void {
    let entry = this.#byKey.get(key);
    let text = (entry && !isStep(entry.content) ? entry.content.text : '') + piece.text;
    entry ??= this.#append(piece, key);
    for (let cut = findCut(text); cut; cut = findCut(text)) {
      Object.assign(entry, {
        content: { ...entry.content, text: text.slice(0, cut.end), full: true },
        lines: undefined,
      });
      text = text.slice(cut.next);
      entry = this.#append({ ...piece, lead: [], continues: true }, key);
    }
    Object.assign(entry, { content: { ...entry.content, text }, lines: undefined });
  }

  /** A sub-agent takes over the line of the call that started it, whose tick would read as the work being done. */
  #meetAgent(id: string, name: string): void {
    this.#agentNames.set(id, oneLine(name, 24));
    if (this.#byKey.has(`step ${id}`)) return;
    const call = this.#entries.findLast(
      ({ content }) => isStep(content) && content.kind === 'agent' && !content.isAgent && content.title === name,
    );
    if (call) this.#byKey.set(`step ${id}`, call);
  }

  #changeStep(key: string, stored: StoredEvent, actor: string | undefined): void {
    const entry =
      this.#byKey.get(key) ??
      this.#append({ kind: 'tool', title: '', state: 'running', actor, startedAt: stored.at, output: '' }, key);
    if (!isStep(entry.content)) return;
    Object.assign(entry.content, stepChange(entry.content, stored, this.#options.cwd));
    entry.lines = undefined;
  }

  /** The message's prompt, or the warning that it was not sent, takes the place of its line. */
  #unqueue(messageId: string | undefined): void {
    const index = this.#entries.findLastIndex(({ key }) => key === `queued ${messageId}`);
    if (index !== -1) this.#entries.splice(index, 1);
    this.#byKey.delete(`queued ${messageId}`);
  }

  #endTurn({ status, error, unsent = [] }: Extract<RunEvent, { type: 'turn-end' }>): void {
    for (const messageId of unsent) this.#unqueue(messageId);
    for (const entry of this.#entries) {
      const { content } = entry;
      if (!isStep(content) || !isOpen(content)) continue;
      // Sub-agents may work on in the background for as long as the process lives.
      if (!hasEnded(status) && (content.isAgent || content.actor)) continue;
      content.state = 'stopped';
      entry.lines = undefined;
    }
    if (error || (hasEnded(status) && status !== 'succeeded')) {
      const mark = status === 'cancelled' ? span('muted', '○ ') : span('bad', '✕ ');
      const label = hasEnded(status) ? STATUS_LABELS[status] : 'Turn failed';
      this.#write({ lead: [mark], tone: mark.tone, text: error ? `${label}: ${error.message}` : label });
    }
    // A resumed CLI may number its messages and calls from the start again.
    for (const [key, { content }] of this.#byKey) {
      if (!isStep(content) || !isOpen(content)) this.#byKey.delete(key);
    }
  }
}
