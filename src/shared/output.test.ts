import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RunEvent } from './event.ts';
import { OutputWriter } from './output.ts';

function linesOf(events: RunEvent[]) {
  const writer = new OutputWriter();
  return [...events.flatMap((event) => writer.add(event)), ...writer.end()];
}

test('a message gives the same lines however it was split, and loses nothing', () => {
  const piece = fc.constantFrom('word ', '\n', '🙂', 'x'.repeat(1500));
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
      const lines = linesOf(pieces.map((text) => ({ type: 'text', id: 'm', text })));
      expect(lines).toEqual(linesOf([{ type: 'text', id: 'm', text: pieces.join('') }]));
      expect(lines.join('')).toBe(pieces.join('').replaceAll('\n', ''));
    }),
  );
});

test("a command's output appears once if it all streamed, and whole if its start was missed", () => {
  const result: RunEvent = { type: 'tool-result', id: 't', status: 'failed', output: 'one\ntwo\n', exitCode: 2 };
  const after = (text: string) => linesOf([{ type: 'tool-output', id: 't', text }, result]);
  expect(after('one\ntwo\n')).toEqual(['one', 'two', '[failed, exit code 2]']);
  expect(after('two\n')).toEqual(['two', 'one', 'two', '[failed, exit code 2]']);
});
