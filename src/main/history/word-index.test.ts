import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Db } from './db.ts';
import { openHistory, SLOTS } from './schema.ts';
import { WordIndex } from './word-index.ts';

function useIndex() {
  const db = new Db(openHistory(':memory:'));
  onTestFinished(() => db.raw.close());
  const find = (word: string) => db.column('SELECT rowid FROM words WHERE words MATCH ?', word);
  return { db, words: new WordIndex(db), find };
}

const WORDS = ['plain', '漢', 'ж'];

test('after any changes and flushes, each id is found by its last text alone', () => {
  const { db, words, find } = useIndex();
  const change = fc.record({
    id: fc.constantFrom(1, 2, 10, 300 * SLOTS),
    text: fc.subarray(WORDS).map((some) => some.join(' ')),
    flush: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(change, { maxLength: 20 }), (changes) => {
      db.run("INSERT INTO words (words) VALUES ('delete-all')");
      const texts = new Map<number, string>();
      for (const { id, text, flush } of changes) {
        if (texts.has(id)) words.remove(id);
        words.add(id, text);
        texts.set(id, text);
        if (flush) words.flush();
      }
      words.flush();
      const ids = [...texts.keys()].sort((a, b) => a - b);
      for (const word of WORDS) expect(find(word)).toEqual(ids.filter((id) => texts.get(id)?.includes(word)));
    }),
  );
});

test('a text too long to wait is indexed to its end, after what it replaces', () => {
  const { words, find } = useIndex();
  words.add(1, 'old');
  words.add(2, 'other');
  words.remove(1);
  words.add(1, `${' '.repeat(33_000_000)}end`);
  words.flush();
  expect(['old', 'other', 'end'].map(find)).toEqual([[], [2], [1]]);
});
