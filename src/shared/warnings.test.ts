import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withWarning } from './warnings.ts';

test('warnings are bounded and never repeat, keep the latest, and say when any is left out', () => {
  const text = fc.tuple(fc.nat(12), fc.constantFrom(1, 100, 900)).map(([n, length]) => `${n}.`.repeat(length));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 40, size: 'max' }), (texts) => {
      const warnings = texts.reduce(withWarning, []);
      const has = (wanted: string) => warnings.some((warning) => warning.slice(0, 999) === wanted.slice(0, 999));
      expect(warnings.join('').length).toBeLessThanOrEqual(5000);
      expect(new Set(warnings).size).toBe(warnings.length);
      expect(has(texts.at(-1) ?? '')).toBe(true);
      if (!texts.every(has)) expect(warnings[0]).toContain('left out');
    }),
  );
});
