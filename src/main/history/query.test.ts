import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fold } from './fold.ts';
import { parseQuery, snippetOf } from './query.ts';

const filler = fc.string({ unit: fc.constantFrom(...'ab -.\né中😀ßﬁ\u0301\u200b'), maxLength: 400, size: 'max' });
const word = fc.constantFrom('Zürich', 'Zu\u0308rich', 'xyz', '漢字', 'q-x.ts', '𠮷田');

test('a word is highlighted exactly, whatever stands around it', () => {
  fc.assert(
    fc.property(filler, word, filler, (before, wanted, after) => {
      const query = parseQuery(wanted, false);
      const { snippet, highlights } = snippetOf(`${before} ${wanted} ${after}`, query as NonNullable<typeof query>);
      expect(highlights.map((range) => snippet.slice(...range))).toEqual([wanted]);
      expect(snippet.isWellFormed() && snippet.length < 220).toBe(true);
    }),
  );
});

test('composed and decomposed text fold alike', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aéñçøǖỆйάがパ ') });
  fc.assert(fc.property(text, (each) => fold(each.normalize('NFD')).toLowerCase() === fold(each).toLowerCase()));
});

test('nothing that is typed becomes query syntax', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.string(), fc.boolean(), (a, b, typing) => {
      expect(parseQuery(a + b, typing)?.match ?? '"a"').toMatch(/^("[a-z0-9 \x80-\uffff]+"\*? ?)+$/);
    }),
  );
});
