// The tokenizer splits `snake_case` and `kebab-case` by itself, but not `camelCase`.

/** Where two words meet inside an identifier. */
export const HUMP = '(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])';

const HUMPS = new RegExp(HUMP);
/** Finds the first capital inside a word, and looks back from there: most words have none. */
const IDENTIFIER = /[A-Z](?<=(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9]{0,40})[A-Z])[A-Za-z0-9]*/g;
const MAX_PARTS = 8;
/**
 * Keeps a phrase from matching across it: the tokenizer takes it for a word, and `fold` removes it from every query.
 */
const BARRIER = ' · ';

/** Each run of neighbouring parts as one word, so that `accesstoken` finds `refreshAccessToken` in any case. */
function runsOf(identifier: string): string {
  const parts = identifier.split(HUMPS);
  // Base64 falls into many short parts.
  if (parts.length < 2 || parts.length > MAX_PARTS || identifier.length < 2.5 * parts.length) return '';
  const runs: string[] = [];
  for (let length = 1; length < parts.length; length++) {
    for (let at = 0; at + length <= parts.length; at++) runs.push(parts.slice(at, at + length).join(''));
  }
  return BARRIER + runs.join(' ');
}

/** Folded text, followed by the parts of its identifiers. A change to it needs a migration that rebuilds the index. */
export function withIdentifierParts(text: string): string {
  const identifiers = new Set(Array.from(text.matchAll(IDENTIFIER), ([rest, start = '']) => start + rest));
  return text + [...identifiers].map(runsOf).join('');
}
