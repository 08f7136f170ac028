import { createPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDiff } from './diff-lines.ts';

test('each line gets the number that it has in the old and the new file', () => {
  const file = fc.array(fc.constantFrom('', 'a', 'b', '+', '-c', '@@ -9 +9 @@', '\\ d'), { maxLength: 40 });
  fc.assert(
    fc.property(file, file, (before, after) => {
      const [oldText = '', newText = ''] = [before, after].map((lines) => lines.join('\n'));
      const hunks = createPatch('f', oldText, newText, '', '', { context: 1 }).split('\n').slice(4).join('\n');
      const lines = parseDiff(hunks);
      expect(lines.some(({ sign }) => sign === '+' || sign === '-')).toBe(oldText !== newText);
      for (const line of lines) {
        if (line.before !== undefined) expect(line.text).toBe(before[line.before - 1]);
        if (line.after !== undefined) expect(line.text).toBe(after[line.after - 1]);
      }
    }),
  );
});
