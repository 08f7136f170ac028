/** A kind of secret, in a form that can be found in text that is still arriving. */
export interface Shape {
  /** The first one at or after `from`: the match begins at `index`, and the part to mask is `start` to `end`. */
  find(text: string, from: number): Found | null;
  /** The first place at or after `from` where more text could change what `find` says; else the text's length. */
  undecidedFrom(text: string, from: number): number;
  tail?: Tail;
}

export interface Found {
  index: number;
  start: number;
  end: number;
}

/**
 * How a secret goes on once it is recognised, so that one of any length is masked without being held. Each pattern has
 * the `y` flag.
 */
export interface Tail {
  run: RegExp;
  /** Leads over a separator to another run. `undecided` matches where more text could still complete it. */
  bridge?: { whole: RegExp; undecided: RegExp };
}

/** No shape looks further back than this. */
export const LOOKBEHIND = 300;
/** Nor further ahead, which bounds what a stream holds back. */
const LOOKAHEAD = 4000;

export function search(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

interface ShapeParts {
  /** Has the `g` flag. Matches what may hold a secret. */
  candidate: RegExp;
  /**
   * Has the `g` flag. Matches from where a candidate would begin to the end of a text that stops before it is decided.
   */
  unfinished: RegExp;
  /** The start and end of the secret within the match, or `null` if it holds none. */
  secretIn(match: RegExpExecArray): [number, number] | null;
  tail?: Tail;
}

export function shape({ candidate, unfinished, secretIn, tail }: ShapeParts): Shape {
  return {
    tail,
    find(text, from) {
      for (let match = search(candidate, text, from); match; match = search(candidate, text, match.index + 1)) {
        const range = secretIn(match);
        if (range) return { index: match.index, start: match.index + range[0], end: match.index + range[1] };
      }
      return null;
    },
    undecidedFrom(text, from) {
      return search(unfinished, text, Math.max(from, text.length - LOOKAHEAD))?.index ?? text.length;
    },
  };
}

/** For a secret that ends its match. */
export function ending(match: RegExpExecArray, secret: string): [number, number] {
  return [match[0].length - secret.length, match[0].length];
}

export function textBefore({ input, index }: RegExpExecArray, length: number): string {
  return input.slice(Math.max(0, index - length), index);
}
