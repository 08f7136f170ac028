import type { StoredEvent } from '../../shared/event.ts';
import { type Item, Outline, type OutlineOptions } from '../../shared/transcript/outline.ts';

/** A conversation may be far larger than a page should hold, so a part of it is read at a time. */
const LIMITS = { eventsBefore: 60_000, weight: 24_000_000 };

export interface Excerpt {
  items: Item[];
  /** The index of the row that shows the anchor. */
  anchorIndex?: number;
  /** The events to anchor on for the part before this one, and the part after it. */
  earlier?: number;
  later?: number;
}

export interface ReadingOptions extends OutlineOptions {
  /** The event to open at. Without one, the end is followed. */
  anchor?: number;
  lastSeq: number;
  fetch(after: number): Promise<StoredEvent[]>;
  /** What comes before the first event, numbered below zero. */
  fetchOpening?(): Promise<StoredEvent[]>;
}

/** Reads the part of a conversation that lies around an event, or at its end. */
export class Reading {
  readonly #options: ReadingOptions;
  readonly #limits: typeof LIMITS;
  readonly #outline: Outline;
  readonly #start: number;
  #readTo: number;
  #anchorIndex: number | undefined;
  #full = false;
  #opened = false;

  constructor(options: ReadingOptions, limits = LIMITS) {
    this.#options = options;
    this.#limits = limits;
    this.#outline = new Outline(options);
    // A sub-agent's work may lie anywhere in its run.
    const from = options.subAgentId === undefined ? (options.anchor ?? options.lastSeq) - limits.eventsBefore : 0;
    this.#start = Math.max(0, from);
    this.#readTo = this.#start;
  }

  /** Goes on from the last call, which must have returned. */
  async readTo(lastSeq: number, signal: AbortSignal): Promise<Excerpt> {
    if (!this.#opened && this.#start === 0) {
      for (const stored of (await this.#options.fetchOpening?.()) ?? []) this.#outline.add(stored);
      this.#opened = true;
    }
    while (this.#readTo < lastSeq && !this.#full && !signal.aborted) {
      const page = await this.#options.fetch(this.#readTo);
      if (page.length === 0) break;
      for (const stored of page) this.#add(stored);
    }
    const items = this.#outline.items();
    const [first] = items;
    return {
      items,
      anchorIndex: this.#anchorIndex,
      earlier: first && first.seq > 1 && (this.#start > 0 || first.index > 0) ? first.seq - 1 : undefined,
      later: this.#full && this.#readTo < lastSeq ? this.#readTo + 1 : undefined,
    };
  }

  #add(stored: StoredEvent): void {
    if (this.#full) return;
    const { anchor = Number.POSITIVE_INFINITY } = this.#options;
    const index = this.#outline.add(stored)?.index;
    this.#readTo = stored.seq;
    if (stored.seq >= anchor) this.#anchorIndex ??= index;
    const { weight } = this.#limits;
    // Half of the room is kept for what follows the anchor.
    if (stored.seq === anchor) this.#outline.trim(weight / 2);
    else if (this.#outline.weight > weight && stored.seq < anchor) this.#outline.trim(weight / 2);
    else this.#full = this.#outline.weight > weight;
  }
}
