import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFindings } from './findings.ts';

const PATCH =
  'diff --git a/src/a b.ts b/src/a b.ts\n--- a/src/a b.ts\n+++ b/src/a b.ts\n@@ -6,2 +6,2 @@\n one\n-old\n+new\n';

test.each([
  '- src/a b.ts:7: Wrong.',
  '1. **src/a b.ts:7** — Wrong.',
  '* `a b.ts:7-9`: Wrong.',
  '- [a b.ts:7](/home/ada/shop/src/a%20b.ts:7) - Wrong.',
  '### C:\\shop\\src\\a b.ts:7\r\n\r\nWrong.',
  '- `src/a b.ts` line 7: Wrong.',
])('a finding is read from %j', (item) => {
  expect(parseFindings(`At 10:30 I looked.\n\n${item}\n\nThat is all.`, PATCH)).toEqual([
    { path: 'src/a b.ts', line: 7, quote: 'new', text: 'Wrong.' },
  ]);
});

test('a finding keeps its severity and its code, and one outside the diff is not dropped', () => {
  expect(parseFindings('- [P1] src/a b.ts:6: Use\n  ```\n  other.ts:1\n  ```\n- lib/c.ts:2: Stale.', PATCH)).toEqual([
    { path: 'src/a b.ts', line: 6, quote: 'one', text: '[P1] Use\n```\nother.ts:1\n```' },
    { path: 'lib/c.ts', line: 2, text: 'Stale.' },
  ]);
});

test('every finding in the format that is asked for comes back', () => {
  const finding = fc.record({
    path: fc.stringMatching(/^[a-z]{1,8}(\/[a-z]{1,8})?\.py$/),
    line: fc.nat(),
    text: fc.lorem(),
  });
  fc.assert(
    fc.property(fc.array(finding), (findings) => {
      const answer = findings.map(({ path, line, text }) => `- ${path}:${line}: ${text}`).join('\n');
      expect(parseFindings(answer, '')).toEqual(findings);
    }),
  );
});
