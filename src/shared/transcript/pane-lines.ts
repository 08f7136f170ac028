import type { StoredEvent } from '../event.ts';
import { hasEnded } from '../run.ts';
import { oneLine } from '../text.ts';
import { STATUS_LABELS } from './format.ts';
import { type Line, paragraph, type Span, span, type Tone } from './line.ts';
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

/** Blank lines around a text go, but not those where one passage meets the next. */
function passageLines(
  lead: Span[],
  tone: Tone,
  passage: { text: string; continues?: boolean; continued?: boolean },
): Line[] {
  const text = passage.text.replace(/^\n+/, '');
  if (text.trim() === '') return [];
  return paragraph(passage.continues ? [] : lead, tone, passage.continued ? text : text.trimEnd());
}

function endingLines({ status, text }: ItemOf<'turn-end'>): Line[] {
  if (status === null || (text === '' && (!hasEnded(status) || status === 'succeeded'))) return [];
  const mark = status === 'cancelled' ? span('muted', '○ ') : span('bad', '✕ ');
  const label = hasEnded(status) ? STATUS_LABELS[status] : 'Turn failed';
  return passageLines([mark], mark.tone, { text: text ? `${label}: ${text}` : label });
}

function itemLines(item: Item, detailed: boolean): Line[] {
  const actor = item.actor ? [span('muted', `${item.actor} › `)] : [];
  switch (item.type) {
    case 'step':
      return stepLines({ ...item.step, title: item.step.title || '(began earlier)' }, actor, detailed);
    case 'text':
      return passageLines(actor, item.actor ? 'muted' : 'plain', item);
    case 'reasoning':
      return passageLines(actor, 'thought', item);
    case 'prompt':
      return passageLines([span('busy', '❯ ')], 'plain', item);
    case 'queued-prompt':
      // The message's prompt, or the warning that it was not sent, takes the place of this line.
      if (item.state !== 'queued') return [];
      return passageLines([span('muted', '○ queued ')], 'muted', { text: oneLine(item.text, 200) });
    case 'plan':
      return [
        ...(item.continues ? [] : [[span('busy', '≡ '), span('plain', 'Plan')]]),
        ...passageLines([], 'plain', item),
      ];
    case 'notice':
      return passageLines([NOTICES[item.level]], NOTICES[item.level].tone, item);
    case 'turn-end':
      return endingLines(item);
  }
}

/** The end of a run's outline, as the lines of its pane. */
export class PaneLines {
  readonly #outline: Outline;
  readonly #detailed: boolean;
  readonly #lines = new WeakMap<Item, Line[]>();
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
    for (const item of this.#outline.items()) {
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
    return this.#outline.items().reduce((sum, item) => sum + sizeOf(this.#linesOf(item)), 0);
  }

  /** Once there are twice `rows`, drops all but about the last `rows`. Doing it seldom keeps redraws rare. */
  trim(rows: number): void {
    const items = this.#outline.items();
    let [size, keepFrom] = [0, items.length];
    for (const item of items.toReversed()) {
      if (size < rows) keepFrom--;
      size += sizeOf(this.#linesOf(item));
      if (size > rows * 2) break;
    }
    const lastDropped = items[keepFrom - 1];
    if (size <= rows * 2 || !lastDropped) return;
    this.#outline.drop(keepFrom);
    this.firstSeq = Math.max(lastDropped.seq + 1, items[keepFrom]?.seq ?? 0);
  }

  #linesOf(item: Item): Line[] {
    const lines = this.#lines.get(item) ?? itemLines(item, this.#detailed);
    this.#lines.set(item, lines);
    return lines;
  }
}
