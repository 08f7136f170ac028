import { type Found, LOOKBEHIND, type Shape, search, type Tail } from './pattern.ts';

export const MASK = '[redacted]';

const ESCAPE = String.raw`(?:\x1b|\\u001[bB])`;
const CODE = new RegExp(String.raw`${ESCAPE}(?:\[[0-?]{0,64}[@-~]|\(B)`, 'g');
const UNFINISHED_CODE = new RegExp(String.raw`(?:${ESCAPE}(?:\[[0-?]{0,64}|\()?|\\(?:u(?:0(?:01?)?)?)?)$`, 'g');
const LONGEST_CODE = 72;
/** One code more in a row counts as text, or a flood of them could be held without limit. */
const MAX_CODES_IN_A_ROW = 64;

/** One walk through a text. Of two shapes that begin at one place, the earlier counts. */
export interface Pass {
  shapes: readonly Shape[];
  /** Told of each secret, without its tail. */
  masked(secret: string): void;
  /** What stays of a secret, after its mask. A global pattern that matches nothing empty. */
  spared?: RegExp;
}

/** Masks shapes in a whole text. Most texts hold none and no ANSI code, and are spared the stream's work. */
export function maskWhole(pass: Pass, text: string): string {
  const hasCodes = text.includes('\x1b') || text.includes('\\u001');
  return hasCodes || pass.shapes.some((shape) => shape.find(text, 0)) ? new MaskingStream(pass).end(text) : text;
}

/**
 * Masks shapes in text that arrives in pieces. It looks at the text without its ANSI codes, and puts them back.
 * Nothing is decided until more text cannot change it, so the output does not depend on where the pieces were cut.
 */
export class MaskingStream {
  readonly #pass: Pass;
  #unfinishedCode = '';
  #codesInARow = 0;
  /** Without codes. What lies before `#cursor` has been dealt with, and is kept for shapes that look behind. */
  #text = '';
  #cursor = 0;
  /** The text before this has been written, although it may lie past the cursor. */
  #releasedTo = 0;
  #codes: { at: number; code: string }[] = [];
  #nextCode = 0;
  /** Set while inside a secret whose mask has been written. */
  #tail: Tail | undefined;
  #output = '';

  constructor(pass: Pass) {
    this.#pass = pass;
  }

  push(chunk: string): string {
    return this.#process(chunk, false);
  }

  /** Writes what is held back, if all of it is harmless. Should it begin a secret, the rest is still masked. */
  release(isHarmless: (held: string) => boolean): string {
    const cursor = this.#cursor;
    if (!this.#tail && isHarmless(this.#text.slice(cursor))) {
      this.#advance(this.#text.length, 'copy');
      this.#releasedTo = this.#cursor;
      this.#cursor = cursor;
    }
    return this.#takeOutput();
  }

  /** Ends this text. The stream can then take another. */
  end(chunk: string): string {
    const output = this.#process(chunk, true);
    this.#text = '';
    this.#cursor = 0;
    this.#releasedTo = 0;
    this.#codesInARow = 0;
    return output;
  }

  #process(chunk: string, isLast: boolean): string {
    this.#separateCodes(this.#unfinishedCode + chunk, isLast);
    this.#scan(isLast);

    const dropped = Math.max(0, this.#cursor - LOOKBEHIND);
    this.#text = this.#text.slice(dropped);
    this.#cursor -= dropped;
    this.#releasedTo -= dropped;
    this.#codes.splice(0, this.#nextCode);
    this.#nextCode = 0;
    for (const code of this.#codes) code.at -= dropped;
    return this.#takeOutput();
  }

  #takeOutput(): string {
    const output = this.#output;
    this.#output = '';
    return output;
  }

  #separateCodes(raw: string, isLast: boolean): void {
    let from = 0;
    for (let match = search(CODE, raw, 0); match; match = search(CODE, raw, from)) {
      this.#append(raw.slice(from, match.index));
      if (++this.#codesInARow > MAX_CODES_IN_A_ROW) this.#append(match[0]);
      else this.#codes.push({ at: this.#text.length, code: match[0] });
      from = match.index + match[0].length;
    }
    const unfinished = isLast ? null : search(UNFINISHED_CODE, raw, Math.max(from, raw.length - LONGEST_CODE));
    this.#append(raw.slice(from, unfinished?.index));
    this.#unfinishedCode = unfinished?.[0] ?? '';
  }

  #append(text: string): void {
    if (text !== '') this.#codesInARow = 0;
    this.#text += text;
  }

  #scan(isLast: boolean): void {
    const text = this.#text;
    const searches = this.#pass.shapes.map((shape) => ({
      shape,
      found: shape.find(text, this.#cursor),
      undecided: isLast ? text.length : -1,
    }));
    while (this.#leaveTail(isLast)) {
      let first: { found: Found; shape: Shape } | undefined;
      let undecided = text.length;
      for (const each of searches) {
        if (each.found && each.found.index < this.#cursor) each.found = each.shape.find(text, this.#cursor);
        if (each.undecided < this.#cursor) each.undecided = each.shape.undecidedFrom(text, this.#cursor);
        if (each.found && (!first || each.found.index < first.found.index)) {
          first = { found: each.found, shape: each.shape };
        }
        undecided = Math.min(undecided, each.undecided);
      }
      if (!first || first.found.index >= undecided) {
        this.#advance(undecided, 'copy');
        return;
      }
      this.#advance(first.found.start, 'copy');
      this.#output += MASK;
      this.#pass.masked(text.slice(first.found.start, first.found.end));
      this.#advance(first.found.end, 'drop');
      this.#tail = first.shape.tail;
    }
  }

  /** Drops the rest of the current secret. False while its end has not arrived. */
  #leaveTail(isLast: boolean): boolean {
    while (this.#tail) {
      const { run, bridge } = this.#tail;
      this.#drop(run);
      if (bridge && this.#drop(bridge.whole)) continue;
      const mayGoOn =
        this.#cursor === this.#text.length || (bridge && search(bridge.undecided, this.#text, this.#cursor));
      if (mayGoOn && !isLast) return false;
      this.#tail = undefined;
    }
    return true;
  }

  #drop(pattern: RegExp): boolean {
    const match = search(pattern, this.#text, this.#cursor);
    if (match) this.#advance(this.#cursor + match[0].length, 'drop');
    return match !== null;
  }

  /** Codes inside a secret are written too, so that a colour that was turned on is turned off again. */
  #advance(to: number, action: 'copy' | 'drop'): void {
    if (action === 'drop') this.#copySpared(to);
    for (let next = this.#codes[this.#nextCode]; next && next.at <= to; next = this.#codes[++this.#nextCode]) {
      if (action === 'copy') this.#copy(next.at);
      this.#output += next.code;
      this.#cursor = next.at;
    }
    if (action === 'copy') this.#copy(to);
    this.#cursor = to;
  }

  #copySpared(to: number): void {
    const { spared } = this.#pass;
    let match = spared && search(spared, this.#text, this.#cursor);
    while (spared && match && match.index < to) {
      this.#output += match[0];
      match = search(spared, this.#text, match.index + match[0].length);
    }
  }

  #copy(to: number): void {
    this.#output += this.#text.slice(Math.max(this.#cursor, this.#releasedTo), to);
  }
}
