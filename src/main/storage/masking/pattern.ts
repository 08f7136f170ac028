/** A kind of secret, in a form that can be found in text that is still arriving. */
export interface Shape {
  /** The first one at or after `from`: the match begins at `index`, and the part to mask is `start` to `end`. */
  find(text: string, from: number): Found | null;
  /** The first place at or after `from` where more text could change what `find` says; else the text's length. */
  undecidedFrom(text: string, from: number): number;
  tail?: Tail;
  /** Global, quick to search for, and found inside every match: the text before it is skipped. */
  hint?: RegExp;
}

export interface Found {
  index: number;
  start: number;
  end: number;
}

/** How a secret goes on once it is recognised, so that one of any length is masked without being held. All sticky. */
export interface Tail {
  run: RegExp;
  /** Leads over a separator to another run. `undecided` matches where more text could still complete it. */
  bridge?: { whole: RegExp; undecided: RegExp };
}

/** Regular-expression source without capturing groups, which looks at no more than `reach` characters. */
export interface Piece {
  whole: string;
  /** Matches all that can be left of a text that ends before `whole` is decided. */
  partial: string;
  reach: number;
}

function quote(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function oneOf(...words: string[]): Piece {
  const beginnings = words.flatMap((word) => [...word].map((_, length) => word.slice(0, length)));
  return {
    whole: `(?:${words.map(quote).join('|')})`,
    partial: `(?:${[...new Set(beginnings)].map(quote).join('|')})`,
    reach: Math.max(...words.map((word) => word.length)),
  };
}

/** For a shape whose other parts heed case. V8 applies `(?-i:…)` to the first of several alternatives only. */
export function inAnyCase(...words: string[]): Piece {
  const { whole, partial, reach } = oneOf(...words);
  const widen = (source: string): string => source.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return { whole: widen(whole), partial: widen(partial), reach };
}

export function run(characters: string, min: number, max: number = min): Piece {
  return { whole: `${characters}{${min},${max}}`, partial: `${characters}{0,${max}}`, reach: max };
}

/** An assertion about what came before, or about the one character that follows. */
export function where(assertion: string): Piece {
  return { whole: assertion, partial: '', reach: 1 };
}

export function sequence(...pieces: Piece[]): Piece {
  return pieces.reduceRight((rest, first) => ({
    whole: first.whole + rest.whole,
    partial: `(?:${first.partial}|${first.whole}${rest.partial})`,
    reach: first.reach + rest.reach,
  }));
}

export function either(...pieces: Piece[]): Piece {
  return {
    whole: `(?:${pieces.map((piece) => piece.whole).join('|')})`,
    partial: `(?:${pieces.map((piece) => piece.partial).join('|')})`,
    reach: Math.max(...pieces.map((piece) => piece.reach)),
  };
}

interface ShapeParts extends Pick<Shape, 'tail' | 'hint'> {
  /** Comes before the secret, and stays. */
  label?: Piece;
  secret: Piece;
  ignoreCase?: boolean;
}

export function search(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

export function shape({ label, secret, tail, hint, ignoreCase }: ShapeParts): Shape {
  const flags = ignoreCase ? 'gi' : 'g';
  const { partial, reach } = label ? sequence(label, secret) : secret;
  const whole = new RegExp(label ? `(${label.whole})${secret.whole}` : secret.whole, flags);
  const undecided = new RegExp(`${partial}$`, flags);
  return {
    tail,
    hint,
    find(text, from) {
      const near = hint ? search(hint, text, from)?.index : from;
      const match = near === undefined ? null : search(whole, text, Math.max(from, near - reach));
      return match && { index: match.index, start: match.index + (match[1]?.length ?? 0), end: whole.lastIndex };
    },
    undecidedFrom(text, from) {
      return search(undecided, text, Math.max(from, text.length - reach))?.index ?? text.length;
    },
  };
}

export function literal(secret: string): Shape {
  return {
    find(text, from) {
      const index = text.indexOf(secret, from);
      return index < 0 ? null : { index, start: index, end: index + secret.length };
    },
    undecidedFrom(text, from) {
      const first = secret.charAt(0);
      let at = text.indexOf(first, Math.max(from, text.length - secret.length + 1));
      while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      return at < 0 ? text.length : at;
    },
  };
}

/** Whether a text holds any of the shapes. Neighbours that share a hint are all ruled out by one search for it. */
export function holdsAny(shapes: readonly Shape[], text: string): boolean {
  let missing: RegExp | undefined;
  for (const { hint, find } of shapes) {
    if (hint && (hint === missing || !search(hint, text, 0))) missing = hint;
    else if (find(text, 0)) return true;
  }
  return false;
}
