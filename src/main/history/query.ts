import type { Range } from '../../shared/history.ts';
import { stripControls } from '../../shared/text.ts';
import { fold, unfoldedIndex } from './fold.ts';
import { HUMP } from './identifiers.ts';

const WORD_CHARACTER = 'A-Za-z0-9\\x80-\\uffff';
const WORD = new RegExp(`[${WORD_CHARACTER}]+`, 'g');
/** Quotes make a phrase only around whole words. Any other is punctuation. */
const TERM = /(?<!\S)["“]([^"“”]*)["”](?!\S)|\S+/g;

const SNIPPET_CHARS = 200;
const LEAD_CHARS = 50;

export interface Query {
  /** For FTS5. It holds only words that we quoted, so nothing that a user types is syntax. */
  match: string;
  hasPrefix: boolean;
  /** Finds the same in folded text. */
  pattern: RegExp;
}

/** `null` if there is no word in it. `foo-bar.ts` is the phrase "foo bar ts". */
export function parseQuery(text: string, typing: boolean): Query | null {
  const phrases = [...text.matchAll(TERM)].flatMap(([term, quoted]) => {
    const words = fold(quoted ?? term)
      .toLowerCase()
      .match(WORD);
    return words ? [words] : [];
  });
  if (phrases.length === 0) return null;
  // One letter begins too many words to be of use.
  const hasPrefix = typing && new RegExp(`[${WORD_CHARACTER}]{2}$`).test(fold(text));
  const isOpen = (index: number): boolean => hasPrefix && index === phrases.length - 1;
  const sources = phrases.map((words, index) => {
    const end = isOpen(index) ? '' : `(?:(?![${WORD_CHARACTER}])|${HUMP})`;
    return words.map(inAnyCase).join(`(?:[^${WORD_CHARACTER}]+|${HUMP})`) + end;
  });
  return {
    match: phrases.map((words, index) => `"${words.join(' ')}"${isOpen(index) ? '*' : ''}`).join(' '),
    hasPrefix,
    pattern: new RegExp(`(?:(?<![${WORD_CHARACTER}])|${HUMP})(?:${sources.join('|')})`, 'g'),
  };
}

/** The pattern as a whole must heed case, to see where the parts of an identifier meet. */
function inAnyCase(word: string): string {
  return word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

function* matches(text: string, { pattern }: Query): Generator<Range> {
  const folded = fold(text);
  pattern.lastIndex = 0;
  for (let match = pattern.exec(folded); match; match = pattern.exec(folded)) {
    const [start, end] = [match.index, match.index + match[0].length];
    yield folded === text ? [start, end] : [unfoldedIndex(text, start, 'start'), unfoldedIndex(text, end, 'end')];
  }
}

/** One line around the first match. */
export function snippetOf(text: string, query: Query): { snippet: string; highlights: Range[] } {
  const [[start, end] = [0, 0]] = matches(text, query);
  const from = Math.max(0, start - LEAD_CHARS);
  const to = Math.max(from + SNIPPET_CHARS, Math.min(end, start + 4 * SNIPPET_CHARS));
  // A word that was cut could pass for a match, so the cuts fall between words.
  const before = from > 0 ? `…${text.slice(from, start).replace(/^[\w\udc00-\udfff]+/, '')}` : text.slice(0, start);
  const rest = text.slice(end, to);
  const after = to < text.length ? `${rest.replace(/(?<!\w)\w+$|[\ud800-\udbff]$/, '')}…` : rest;
  const line = before + text.slice(start, Math.min(end, to)) + after;
  const snippet = stripControls(line.replace(/\s+/g, ' ')).trim();
  return { snippet, highlights: [...matches(snippet, query)] };
}
