import type { FileChange } from '../approval.ts';
import type { Todo } from '../conversation.ts';
import type { RunEvent, StoredEvent } from '../event.ts';
import type { AttachmentInfo } from '../message.ts';
import { hasEnded, type RunStatus } from '../run-status.ts';
import { oneLine } from '../text.ts';
import { addUsage, NO_USAGE, type Usage } from '../usage.ts';
import { asideText } from './aside.ts';
import type { Step } from './step.ts';
import { isOpen, stepChange } from './step-events.ts';

interface TurnEnd {
  type: 'turn-end';
  /** `null` where the record does not say. */
  status: RunStatus | null;
  /** Why it failed, if it did. */
  text: string;
  usage: Usage;
  model?: string;
  turn?: number;
}

/** In a compact outline a long text is a chain of rows, so that it can be redrawn and dropped in parts. */
interface Passage {
  text: string;
  /** Whether it goes on from an earlier row, and whether a later one goes on from it. */
  continues?: boolean;
  continued?: boolean;
}

type EventOf<Type> = Extract<RunEvent, { type: Type }>;

type Prose = Passage &
  (
    | { type: 'text' | 'reasoning' | 'plan' }
    | Pick<EventOf<'prompt'>, 'type' | 'turn' | 'steered' | 'attachments'>
    /** Its text says in words what `todos` or `image` holds. */
    | (Pick<EventOf<'notice'>, 'type' | 'level'> & { todos?: Todo[]; image?: AttachmentInfo })
  );

type Content =
  | Prose
  | (EventOf<'queued-prompt'> & { state: 'queued' | 'delivered' | 'unsent' | 'dropped' })
  | { type: 'step'; step: Step; files: FileChange[] }
  | TurnEnd;

/** One row of a transcript. It is replaced, never changed, so that only the rows that change are redrawn. */
export type Item = Content & {
  /** Its place among all rows, those dropped included. */
  index: number;
  /** Its first event. */
  seq: number;
  at: number;
  /** Names the message or step within its turn, if later events can add to it. */
  key?: string;
  /** The sub-agent whose work it is. No two have the same name here. */
  actor?: string;
  /** Set once the agent has been made to forget it. */
  rewound?: true;
};
export type ItemOf<Type extends Item['type']> = Item & { type: Type };

export interface OutlineOptions {
  cwd: string;
  /** Keeps only the work of this sub-agent and of those under it. */
  subAgentId?: string;
  /** For a reader that follows a run of any size: texts come in passages, and only the end of an output is kept. */
  compact?: boolean;
}

/** What a row costs beside its text, in characters. */
const ROW_WEIGHT = 200;
/** Characters. A search may have found the start of an output. */
const WHOLE_OUTPUT = 200_000;
const ACTOR_CHARS = 32;
const PASSAGE_CHARS = 2000;
const LONGEST_LINE = 20_000;

export function textsOf(item: Item): string[] {
  if (item.type !== 'step') return [item.text];
  return [item.step.title, item.step.output, ...item.files.flatMap(({ path, diff }) => [path, diff])];
}

function weightOf(item: Item | undefined): number {
  return item ? textsOf(item).reduce((sum, text) => sum + text.length, ROW_WEIGHT) : 0;
}

/** Where a passage ends and the next begins, if it has grown long enough. Blank lines stay inside a passage. */
function findCut(text: string): { end: number; next: number } | undefined {
  const lineEnd = text.slice(PASSAGE_CHARS, LONGEST_LINE).search(/\n[^\n]/);
  if (lineEnd >= 0) return { end: PASSAGE_CHARS + lineEnd, next: PASSAGE_CHARS + lineEnd + 1 };
  if (text.length <= LONGEST_LINE) return undefined;
  const end = LONGEST_LINE - (/[\ud800-\udbff]/.test(text.charAt(LONGEST_LINE - 1)) ? 1 : 0);
  return { end, next: end };
}

/**
 * What a conversation's events mean: it folds them, from any point on, into messages and steps. The transcript view
 * draws these rows, `PaneLines` makes a pane's lines of them, and `OutputWriter` plain text.
 */
export class Outline {
  readonly #options: OutlineOptions;
  readonly #items: Item[] = [];
  /** Indexes of the rows that later events may add to. */
  readonly #open = new Map<string, number>();
  readonly #agentNames = new Map<string, { name: string; shown: string }>();
  readonly #family = new Set<string | undefined>();
  #dropped = 0;
  #spent: (Pick<TurnEnd, 'usage' | 'model'> & Pick<Item, 'seq' | 'at'>) | undefined;
  /** Roughly how many characters it holds. */
  weight = 0;

  constructor(options: OutlineOptions) {
    this.#options = options;
    this.#family.add(options.subAgentId);
  }

  /** Returns the row that shows the event, if any does. */
  add(stored: StoredEvent): Item | undefined {
    const { event, seq, at } = stored;
    if (event.type === 'turn-end') return this.#endTurn(stored, event);
    if (this.#options.subAgentId !== undefined && !this.#family.has(event.agentId)) return undefined;
    switch (event.type) {
      case 'text':
      case 'reasoning': {
        const key = `${event.type} ${event.agentId} ${event.id}`;
        return event.text === '' ? undefined : this.#write({ type: event.type, text: event.text }, stored, key);
      }
      case 'prompt': {
        const { agentId, messageId, ...prompt } = event;
        if (agentId === this.#options.subAgentId && !event.steered) this.#closeUsage();
        this.#settleQueued(messageId, 'delivered');
        return this.#write(prompt, stored);
      }
      case 'queued-prompt':
        this.#settleQueued(event.messageId, 'dropped');
        return this.#append({ ...event, state: 'queued' }, stored);
      case 'dropped-prompt':
        return this.#settleQueued(event.messageId, 'dropped');
      case 'rewound':
        for (const item of this.#items) {
          // What Belay noted meanwhile, such as an undo, still holds.
          const isNote = item.type === 'notice' && !item.todos && !item.image;
          if (item.seq >= event.fromSeq && !isNote) this.#put({ ...item, rewound: true });
        }
        return this.#write({ type: 'notice', level: 'info', text: asideText(event) }, stored);
      case 'todos':
        return this.#append({ type: 'notice', level: 'info', text: asideText(event), todos: event.todos }, stored);
      case 'image':
        return this.#append({ type: 'notice', level: 'info', text: asideText(event), image: event.image }, stored);
      case 'plan':
      case 'notice':
        return this.#write(event, stored);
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
    let [count, left] = [0, this.weight];
    while (left > weight && count < this.#items.length - 1) left -= weightOf(this.#items[count++]);
    this.drop(count);
  }

  /** Drops this many of the oldest rows. */
  drop(count: number): void {
    for (const item of this.#items.splice(0, count)) {
      this.weight -= weightOf(item);
      this.#dropped++;
    }
  }

  get #next(): number {
    return this.#dropped + this.#items.length;
  }

  #find(key: string): Item | undefined {
    return this.#items[(this.#open.get(key) ?? -1) - this.#dropped];
  }

  #put(item: Item): Item {
    const place = item.index - this.#dropped;
    this.weight += weightOf(item) - weightOf(this.#items[place]);
    this.#items[place] = item;
    return item;
  }

  #append(content: Content, { seq, at, event: { agentId } }: StoredEvent, key?: string): Item {
    const isOwn = agentId === undefined || agentId === this.#options.subAgentId;
    const actor = isOwn ? undefined : (this.#agentNames.get(agentId)?.shown ?? 'Sub-agent');
    if (key) this.#open.set(key, this.#next);
    return this.#put({ ...content, index: this.#next, seq, at, key, actor });
  }

  /** Adds to the text that has this key, or begins one. */
  #write(piece: Prose, stored: StoredEvent, key?: string): Item {
    const open = key === undefined ? undefined : this.#find(key);
    let text = (open && open.type !== 'step' ? open.text : '') + piece.text;
    let item = open ?? this.#append(piece, stored, key);
    for (let cut = this.#options.compact && findCut(text); cut; cut = findCut(text)) {
      this.#put({ ...item, ...piece, text: text.slice(0, cut.end), continued: true });
      text = text.slice(cut.next);
      item = this.#append({ ...piece, text: '', continues: true }, stored, key);
    }
    return this.#put({ ...item, ...piece, text });
  }

  #settleQueued(messageId: string | undefined, state: 'delivered' | 'unsent' | 'dropped'): Item | undefined {
    if (messageId === undefined) return undefined;
    const queued = this.#items.findLast((item) => item.type === 'queued-prompt' && item.messageId === messageId);
    return queued?.type === 'queued-prompt' && queued.state === 'queued' ? this.#put({ ...queued, state }) : undefined;
  }

  #usageRow(): ItemOf<'turn-end'> | undefined {
    return this.#spent && { type: 'turn-end', status: null, text: '', index: this.#next, ...this.#spent };
  }

  #closeUsage(): void {
    const row = this.#usageRow();
    if (row) this.#put(row);
    this.#spent = undefined;
  }

  /** A sub-agent takes over the row of the call that started it, whose tick would read as the work being done. */
  #meetAgent({ id, name }: Extract<RunEvent, { type: 'sub-agent' }>): void {
    this.#family.add(id);
    if (!name) return;
    this.#nameAgent(id, oneLine(name, ACTOR_CHARS));
    if (this.#open.has(`step ${id}`)) return;
    const calls = [...this.#open.keys()].flatMap((key) => {
      const item = this.#find(key);
      const isCall = item?.type === 'step' && item.step.kind === 'agent' && !item.step.isAgent;
      return isCall && item.step.title === name ? [item] : [];
    });
    // Calls of one name start their agents in order.
    const call = calls.find(({ step }) => isOpen(step)) ?? calls.at(-1);
    if (call) this.#open.set(`step ${id}`, call.index);
  }

  #nameAgent(id: string, name: string): void {
    const known = this.#agentNames.get(id);
    if (known?.name === name) return;
    const namesakes = [...this.#agentNames.values()].filter((other) => other.name === name).length;
    this.#agentNames.set(id, { name, shown: namesakes === 0 ? name : `${name} (${namesakes + 1})` });
  }

  #changeStep(key: string, stored: StoredEvent): Item | undefined {
    const { event, at } = stored;
    if (!this.#find(key)) {
      const step: Step = { kind: 'tool', title: '', state: 'running', startedAt: at, output: '' };
      this.#append({ type: 'step', step, files: [] }, stored, key);
    }
    const item = this.#find(key);
    if (item?.type !== 'step') return undefined;
    const step = { ...item.step, ...stepChange(item.step, stored, this.#options.cwd) };
    const { compact } = this.#options;
    if (!compact && event.type === 'tool-result' && event.output.length <= WHOLE_OUTPUT)
      Object.assign(step, { output: event.output, cut: false });
    return this.#put({ ...item, step, files: !compact && event.type === 'diff' ? event.changes : item.files });
  }

  #endTurn(stored: StoredEvent, { status, error, unsent, turn }: EventOf<'turn-end'>): Item | undefined {
    for (const id of unsent ?? []) this.#settleQueued(id, 'unsent');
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
    return this.#append({ type: 'turn-end', status, text: error?.message ?? '', usage, model, turn }, stored);
  }
}
