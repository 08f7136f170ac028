import { once } from 'node:events';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines } from './lines.ts';

test('gives the same lines however the bytes are cut, and skips each long line once', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', '漢', '🙂', '{', '\u2028x'), minLength: 1, maxLength: 12 });
  const cuts = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(line), fc.constantFrom('\n', '\r\n', '\n\n'), cuts, async (middles, ending, sizes) => {
      const lines = middles.map((middle) => `<${middle}>`);
      const bytes = Buffer.from(lines.map((text) => text + ending).join(''));
      const chunks: Buffer[] = [];
      for (let start = 0; start < bytes.length; start += chunks.at(-1)?.length ?? 0) {
        chunks.push(bytes.subarray(start, start + (sizes[chunks.length % sizes.length] ?? 1)));
      }
      const got: string[] = [];
      const stream = Readable.from(chunks);
      readLines(stream, 24, { line: (text) => got.push(text), tooLong: () => got.push('too long') });
      await once(stream, 'end');
      const fits = (text: string) => Buffer.byteLength(text) + (ending === '\r\n' ? 1 : 0) <= 24;
      expect(got).toEqual(lines.map((text) => (fits(text) ? text : 'too long')));
    }),
  );
});
