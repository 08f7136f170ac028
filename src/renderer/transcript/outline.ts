import type { FileChange } from '../../shared/approval.ts';
import type { RunEvent, StoredEvent } from '../../shared/event.ts';
import { hasEnded, type RunStatus } from '../../shared/run.ts';
import type { Step } from '../../shared/transcript/step.ts';
import { isOpen, stepChange } from '../../shared/transcript/step-events.ts';
import { addUsage, NO_USAGE, type Usage } from '../../shared/usage.ts';

interface TurnEnd {
  type: 'turn-end';
  /** `null` where the record does not say. */
  status: RunStatus | null;
  /** Why it failed, if it did. */
  text: string;
  usage: Usage;
  model?: string;
}

type Content =
  | { type: 'queued-prompt'; text: string; messageId?: string; unsent?: boolean }
  | { type: 'prompt' | 'text' | 'reasoning' | 'plan'; text: string }
  | Extract<RunEvent, { type: 'notice' }>
  | { type: 'step'; step: Step; files: FileChange[] }
  | TurnEnd;

/** One row of a transcript. It is replaced, never changed, so that only the rows that change are redrawn. */
export type Item = Content & {
  /** Its place among all rows, those dropped included. */
  index: number;
  /** Its first event. */
  seq: number;
  at: number;
  /** The name of the sub-agent whose work it is. */
  actor?: string;
};
export type ItemOf<Type extends Item['type']> = Item & { type: Type };

export interface OutlineOptions {
  cwd: string;
  /** Keeps only the work of this sub-agent and of those under it. */
  subAgentId?: string;
}

/** What a row costs beside its text, in characters. */
const ROW_WEIGHT = 200;
/** Characters. A pane keeps only the end of an output, but a search may have found its start. */
const WHOLE_OUTPUT = 200_000;

export function textsOf(item: Item): string[] {
  if (item.type !== 'step') return [item.text];
  return [item.step.title, item.step.output, ...item.files.flatMap(({ path, diff }) => [path, diff])];
}

function weightOf(item: Item | undefined): number {
  return item ? textsOf(item).reduce((sum, text) => sum + text.length, ROW_WEIGHT) : 0;
}

/** Folds events, from any point on, into whole messages and steps. */
export class Outline {
  readonly #options: OutlineOptions;
  readonly #items: Item[] = [];
  /** Indexes of the rows that later events may add to. */
  readonly #open = new Map<string, number>();
  readonly #agentNames = new Map<string, string>();
  readonly #family = new Set<string | undefined>();
  #dropped = 0;
  #spent: (Pick<TurnEnd, 'usage' | 'model'> & Pick<Item, 'seq' | 'at'>) | undefined;
  /** Roughly how many characters it holds. */
  weight = 0;

  constructor(options: OutlineOptions) {
    this.#options = options;
    this.#family.add(options.subAgentId);
  }

  /** Returns the index of the row that shows the event, if any does. */
  add(stored: StoredEvent): number | undefined {
    const { event, seq, at } = stored;
    if (event.type === 'turn-end') return this.#endTurn(stored, event);
    if (this.#options.subAgentId !== undefined && !this.#family.has(event.agentId)) return undefined;
    switch (event.type) {
      case 'text':
      case 'reasoning': {
        const key = `${event.type} ${event.agentId} ${event.id}`;
        const item = this.#find(key);
        if (item?.type === event.type) return this.#put({ ...item, text: item.text + event.text });
        return event.text === '' ? undefined : this.#append({ type: event.type, text: event.text }, stored, key);
      }
      case 'prompt':
        if (event.agentId === this.#options.subAgentId) this.#closeUsage();
        return this.#append(event, stored);
      case 'queued-prompt':
      case 'plan':
      case 'notice':
        return this.#append(event, stored);
      case 'usage': {
        const model = (event.agentId === this.#options.subAgentId && event.model) || this.#spent?.model;
        this.#spent = { usage: addUsage(this.#spent?.usage ?? NO_USAGE, event.usage), model, seq, at };
        return undefined;
      }
      case 'unknown':
        return undefined;
      case 'approval':
      case 'decision':
        return this.#changeStep(event.toolId ? `step ${event.toolId}` : `approval ${event.approvalId}`, stored);
      default:
        if (event.type === 'sub-agent') this.#meetAgent(event);
        return this.#changeStep(`step ${event.id}`, stored);
    }
  }

  /** The rows, and after them the usage of a turn that has not ended. */
  items(): Item[] {
    const usage = this.#usageRow();
    return usage ? [...this.#items, usage] : [...this.#items];
  }

  /** Drops the oldest rows until the rest weigh no more than this. The last one always stays. */
  trim(weight: number): void {
    let count = 0;
    while (this.weight > weight && count < this.#items.length - 1) this.weight -= weightOf(this.#items[count++]);
    this.#items.splice(0, count);
    this.#dropped += count;
  }

  get #next(): number {
    return this.#dropped + this.#items.length;
  }

  #find(key: string): Item | undefined {
    return this.#items[(this.#open.get(key) ?? -1) - this.#dropped];
  }

  #put(item: Item): number {
    const place = item.index - this.#dropped;
    this.weight += weightOf(item) - weightOf(this.#items[place]);
    this.#items[place] = item;
    return item.index;
  }

  #append(content: Content, { seq, at, event: { agentId } }: StoredEvent, key?: string): number {
    const isOwn = agentId === undefined || agentId === this.#options.subAgentId;
    const actor = isOwn ? undefined : (this.#agentNames.get(agentId) ?? 'Sub-agent');
    if (key) this.#open.set(key, this.#next);
    return this.#put({ ...content, index: this.#next, seq, at, actor });
  }

  #usageRow(): ItemOf<'turn-end'> | undefined {
    return this.#spent && { type: 'turn-end', status: null, text: '', index: this.#next, ...this.#spent };
  }

  #closeUsage(): void {
    const row = this.#usageRow();
    if (row) this.#put(row);
    this.#spent = undefined;
  }

  /** A sub-agent takes over the row of the call that started it. */
  #meetAgent({ id, name }: Extract<RunEvent, { type: 'sub-agent' }>): void {
    this.#family.add(id);
    if (!name) return;
    this.#agentNames.set(id, name);
    if (this.#open.has(`step ${id}`)) return;
    const call = [...this.#open.keys()]
      .map((key) => this.#find(key))
      .findLast(
        (item) => item?.type === 'step' && item.step.kind === 'agent' && !item.step.isAgent && item.step.title === name,
      );
    if (call) this.#open.set(`step ${id}`, call.index);
  }

  #changeStep(key: string, stored: StoredEvent): number | undefined {
    const { event, at } = stored;
    if (!this.#find(key)) {
      const step: Step = { kind: 'tool', title: '', state: 'running', startedAt: at, output: '' };
      this.#append({ type: 'step', step, files: [] }, stored, key);
    }
    const item = this.#find(key);
    if (item?.type !== 'step') return undefined;
    const step = { ...item.step, ...stepChange(item.step, stored, this.#options.cwd) };
    // A pane leaves out the person's own consent, but a record must show it.
    if (event.type === 'decision') step.verdict ??= 'allowed by you';
    if (event.type === 'tool-result' && event.output.length <= WHOLE_OUTPUT)
      Object.assign(step, { output: event.output, cut: false });
    return this.#put({ ...item, step, files: event.type === 'diff' ? event.changes : item.files });
  }

  #endTurn(
    stored: StoredEvent,
    { status, error, unsent }: Extract<RunEvent, { type: 'turn-end' }>,
  ): number | undefined {
    for (const id of unsent ?? []) {
      const queued = this.#items.findLast((item) => item.type === 'queued-prompt' && item.messageId === id);
      if (queued?.type === 'queued-prompt') this.#put({ ...queued, unsent: true });
    }
    for (const key of this.#open.keys()) {
      const item = this.#find(key);
      if (item?.type === 'step' && isOpen(item.step)) {
        // Sub-agents may work on in the background for as long as the process lives.
        if (!hasEnded(status) && (item.step.isAgent || item.actor || this.#options.subAgentId)) continue;
        this.#put({ ...item, step: { ...item.step, state: 'stopped' } });
      }
      // A resumed CLI may number its messages and calls from the start again.
      this.#open.delete(key);
    }
    if (this.#options.subAgentId !== undefined) return undefined;
    const { usage = NO_USAGE, model } = this.#spent ?? {};
    this.#spent = undefined;
    return this.#append({ type: 'turn-end', status, text: error?.message ?? '', usage, model }, stored);
  }
}
