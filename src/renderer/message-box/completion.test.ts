import fc from 'fast-check';
import { expect, test } from 'vitest';
import { complete, matching, tokenAt } from './completion.ts';

/** `|` is the caret. */
function completed(draft: string, value: string) {
  const text = draft.replace('|', '');
  const token = tokenAt(text, draft.indexOf('|'));
  const result = token && complete(text, token, value);
  return result && `${result.text.slice(0, result.caret)}|${result.text.slice(result.caret)}`;
}

test.each([
  ['see @ca|rt now', 'src/cart.ts', 'see @src/cart.ts |now'],
  ['one\n@|', 'src/', 'one\n@src/|'],
  ['@my|', 'my notes/', '@"my notes/|'],
  ['@"my notes/a|', 'my notes/a.md', '@"my notes/a.md" |'],
  ['/comp|', 'compact', '/compact |'],
  ['/model g|', 'gpt', '/model gpt|'],
  ['mail me@exa|', 'x', undefined],
  ['@"a b" and|', 'x', undefined],
  ['/etc/ho|', 'x', undefined],
  ['one\n/co|', 'x', undefined],
])('%j with %j', (draft, value, expected) => {
  expect(completed(draft, value)).toBe(expected);
});

test('the very name comes first, then those that begin with it', () => {
  const all = ['replan', 'planner', 'fork', 'plan'].map((name) => ({ name }));
  expect(matching(all, 'plan').map(({ name }) => name)).toEqual(['plan', 'planner', 'replan']);
});

test('a token lies around the caret, within one line', () => {
  const text = fc.string({ unit: fc.constantFrom(...'@/" \na'), maxLength: 12 });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const token = tokenAt(before + after, before.length);
      if (!token) return;
      expect(token.start).toBeLessThanOrEqual(before.length);
      expect(token.end).toBeGreaterThanOrEqual(before.length);
      expect((before + after).slice(token.start, token.end)).not.toContain('\n');
    }),
    { seed: 15, numRuns: 500 },
  );
});
