import type { Found, Shape } from './pattern.ts';

export const HEAD = 3;

export const headAt = (text: string, at: number): number =>
  (text.charCodeAt(at) * 1681 + text.charCodeAt(at + 1) * 41 + text.charCodeAt(at + 2)) & 0xffff;

/** Finds any of many exact values in one pass, by their first three characters. */
export class KnownValues implements Shape {
  /** The longest goes first, in case one secret begins with another. */
  readonly #byHead = new Map<number, string[]>();
  /** Asking this at each character is many times quicker than asking the map. */
  #isHead: Uint8Array | undefined;
  readonly #shorterHeads = new Set<string>();
  #longest = 0;

  add(values: Iterable<string>): void {
    for (const value of values) {
      const head = headAt(value, 0);
      const others = this.#byHead.get(head) ?? [];
      if (others.includes(value)) continue;
      this.#byHead.set(
        head,
        [...others, value].sort((a, b) => b.length - a.length),
      );
      this.#isHead ??= new Uint8Array(0x10000);
      this.#isHead[head] = 1;
      this.#shorterHeads.add(value.slice(0, 1)).add(value.slice(0, 2));
      this.#longest = Math.max(this.#longest, value.length);
    }
  }

  replace(values: Iterable<string>): void {
    this.#byHead.clear();
    this.#isHead = undefined;
    this.#shorterHeads.clear();
    this.#longest = 0;
    this.add(values);
  }

  find(text: string, from: number): Found | null {
    const isHead = this.#isHead;
    if (!isHead) return null;
    for (let at = from; at + HEAD <= text.length; at++) {
      const head = headAt(text, at);
      const value = isHead[head] && this.#byHead.get(head)?.find((each) => text.startsWith(each, at));
      if (value) return { index: at, start: at, end: at + value.length };
    }
    return null;
  }

  undecidedFrom(text: string, from: number): number {
    for (let at = Math.max(from, text.length - this.#longest + 1); at < text.length; at++) {
      const rest = text.slice(at);
      const mayBegin =
        rest.length < HEAD
          ? this.#shorterHeads.has(rest)
          : this.#byHead.get(headAt(text, at))?.some((each) => each !== rest && each.startsWith(rest));
      if (mayBegin) return at;
    }
    return text.length;
  }
}
