// The index's tokenizer only knows ASCII: it splits at punctuation and ignores case. Accents, other cases and scripts
// without spaces are "folded" here, the same for text and for queries. A change needs a migration that rebuilds the
// index.

const NOT_ASCII = /[^\0-\x7f]/gu;
/** Scripts that put no space between words. Each character is indexed alone, and a word is found as a phrase. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Also Hebrew and Arabic vowel marks, and the Japanese voicing marks, which files may hold apart from their kana. */
const IGNORED = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u3099\u309a\p{Default_Ignorable_Code_Point}]/gu;
/** Letters whose accent or variant Unicode does not decompose. */
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };

const known = new Map<number, string>();

function foldCharacter(codePoint: number): string {
  let folded = known.get(codePoint);
  if (folded === undefined) {
    const character = String.fromCodePoint(codePoint);
    const isWord = /[\p{L}\p{N}\p{M}\p{Default_Ignorable_Code_Point}]/u.test(character);
    const bare = character.normalize('NFKD').toLowerCase().replace(IGNORED, '');
    const letters = (PLAIN[bare] ?? bare).replace(/[^\p{L}\p{N}\p{M}]/gu, ' ');
    folded = !isWord ? ' ' : letters !== '' && UNSPACED.test(character) ? ` ${letters} ` : letters;
    known.set(codePoint, folded);
  }
  return folded;
}

/** Goes by code points, since making a string of each character takes several times as long. */
function foldRun(run: string): string {
  let folded = '';
  for (let at = 0; at < run.length; at++) {
    const codePoint = run.codePointAt(at) as number;
    if (codePoint > 0xffff) at++;
    folded += foldCharacter(codePoint);
  }
  return folded;
}

/** Leaves ASCII as it is. In the result every other character is part of a word. */
export function fold(text: string): string {
  // Most texts are ASCII, and this tells so many times faster than a search.
  return Buffer.byteLength(text) === text.length ? text : text.replace(/[^\0-\x7f]+/g, foldRun);
}

/** Where a place in `fold(text)` lies in `text`. Within what one character became, `side` picks its start or end. */
export function unfoldedIndex(text: string, foldedIndex: number, side: 'start' | 'end'): number {
  let growth = 0;
  for (const { 0: character, index } of text.matchAll(NOT_ASCII)) {
    const [start, length] = [index + growth, foldRun(character).length];
    // An accent that follows a word belongs to it.
    if (foldedIndex < start || (foldedIndex === start && length > 0)) break;
    if (foldedIndex < start + length) return side === 'start' ? index : index + character.length;
    growth += length - character.length;
  }
  return foldedIndex - growth;
}
