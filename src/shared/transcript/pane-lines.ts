import type { StoredEvent } from '../event.ts';
import { withAttachmentNames } from '../message.ts';
import { hasEnded } from '../run-status.ts';
import { STATUS_LABELS } from './format.ts';
import { type Line, paragraph, type Span, span, type Tone } from './line.ts';
import { fenceAfter, markdownLines } from './markdown-lines.ts';
import { type Item, type ItemOf, Outline } from './outline.ts';
import { stepLines } from './step.ts';

export interface PaneOptions {
  cwd: string;
  /** Whether tool output and diffs are shown in full. */
  detailed: boolean;
}

const GAP: Line[] = [[]];
const NOTICES = {
  info: span('muted', 'i '),
  retry: span('ask', '↻ '),
  warning: span('ask', '! '),
  error: span('bad', '✕ '),
};

function sizeOf(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + 1 + line.reduce((chars, { text }) => chars + text.length, 0) / 80, 0);
}

interface Passage {
  text: string;
  continues?: boolean;
  continued?: boolean;
}

/** Blank lines around a text go, but not those where one passage meets the next. */
function passageLines(lead: Span[], tone: Tone, passage: Passage, markdown?: { fence?: string }): Line[] {
  const whole = passage.text.replace(/^\n+/, '');
  if (whole.trim() === '') return [];
  const text = passage.continued ? whole : whole.trimEnd();
  const [first, ...rest] = markdown ? markdownLines(text, tone, markdown.fence) : paragraph([], tone, text);
  return first ? [passage.continues ? first : [...lead, ...first], ...rest] : [];
}

function endingLines({ status, text }: ItemOf<'turn-end'>): Line[] {
  if (status === null || (text === '' && (!hasEnded(status) || status === 'succeeded'))) return [];
  const mark = status === 'cancelled' ? span('muted', '○ ') : span('bad', '✕ ');
  const label = hasEnded(status) ? STATUS_LABELS[status] : 'Turn failed';
  return passageLines([mark], mark.tone, { text: text ? `${label}: ${text}` : label });
}

function itemLines(item: Item, detailed: boolean, fence: string | undefined): Line[] {
  const actor = item.actor ? [span('muted', `${item.actor} › `)] : [];
  switch (item.type) {
    case 'step':
      return stepLines({ ...item.step, title: item.step.title || '(began earlier)' }, actor, detailed);
    case 'text':
      return passageLines(actor, item.actor ? 'muted' : 'plain', item, { fence });
    case 'reasoning':
      return passageLines(actor, 'thought', item, { fence });
    case 'prompt':
      return passageLines([span('busy', item.steered ? '↳ ' : '❯ ')], 'plain', {
        ...item,
        text: item.continued ? item.text : withAttachmentNames(item),
      });
    case 'queued-prompt':
      // The pane lists its waiting messages above the box, in their present order.
      return [];
    case 'plan':
      return [
        ...(item.continues ? [] : [[span('busy', '≡ '), span('plain', 'Plan')]]),
        ...passageLines([], 'plain', item, { fence }),
      ];
    case 'notice':
      return passageLines(item.todos ? [] : [NOTICES[item.level]], NOTICES[item.level].tone, item);
    case 'turn-end':
      return endingLines(item);
  }
}

/** The end of a run's outline, as the lines of its pane. */
export class PaneLines {
  readonly #outline: Outline;
  readonly #detailed: boolean;
  readonly #lines = new WeakMap<Item, Line[]>();
  /** By the index of a passage that continues a text: the fence of the code block in which it begins, if any. */
  readonly #fences = new Map<number, string | undefined>();
  /** The earliest event whose lines are all still here. */
  firstSeq = 0;
  lastSeq = 0;

  constructor({ cwd, detailed }: PaneOptions) {
    this.#outline = new Outline({ cwd, compact: true });
    this.#detailed = detailed;
  }

  add(stored: StoredEvent): void {
    this.firstSeq ||= stored.seq;
    this.lastSeq = Math.max(this.lastSeq, stored.seq);
    this.#outline.add(stored);
  }

  /** The lines in groups. A group that has not changed is the same array as last time. */
  blocks(): Line[][] {
    const blocks: Line[][] = [];
    let previous: Item | undefined;
    for (const item of this.#items()) {
      const lines = this.#linesOf(item);
      if (lines.length === 0) continue;
      const adjoins = item.type === 'step' ? previous?.type === 'step' : 'continues' in item;
      if (previous && !adjoins) blocks.push(GAP);
      blocks.push(lines);
      previous = item;
    }
    return blocks;
  }

  /** Roughly how many rows it fills. */
  size(): number {
    return this.#items().reduce((sum, item) => sum + sizeOf(this.#linesOf(item)), 0);
  }

  /** Once there are twice `rows`, drops all but about the last `rows`. Doing it seldom keeps redraws rare. */
  trim(rows: number): void {
    const items = this.#items();
    let [size, keepFrom] = [0, items.length];
    for (const item of items.toReversed()) {
      if (size < rows) keepFrom--;
      size += sizeOf(this.#linesOf(item));
      if (size > rows * 2) break;
    }
    const lastDropped = items[keepFrom - 1];
    if (size <= rows * 2 || !lastDropped) return;
    this.#outline.drop(keepFrom);
    for (const { index } of items.slice(0, keepFrom)) this.#fences.delete(index);
    this.firstSeq = Math.max(lastDropped.seq + 1, items[keepFrom]?.seq ?? 0);
  }

  /** The rows, with the fence of each noted while the passage before it is still here. */
  #items(): Item[] {
    const items = this.#outline.items();
    const latest = new Map<string | undefined, Item & Passage>();
    for (const item of items) {
      if (item.type !== 'text' && item.type !== 'reasoning' && item.type !== 'plan') continue;
      const before = item.continues && !this.#fences.has(item.index) ? latest.get(item.key) : undefined;
      if (before) this.#fences.set(item.index, fenceAfter(before.text, this.#fences.get(before.index)));
      latest.set(item.key, item);
    }
    return items;
  }

  #linesOf(item: Item): Line[] {
    const lines = this.#lines.get(item) ?? itemLines(item, this.#detailed, this.#fences.get(item.index));
    this.#lines.set(item, lines);
    return lines;
  }
}
