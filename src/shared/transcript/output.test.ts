import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RunEvent } from '../event.ts';
import { joinLines, OutputWriter } from './output.ts';

function linesOf(events: RunEvent[]) {
  const writer = new OutputWriter();
  return [...events.flatMap((event, index) => writer.add({ seq: index + 1, at: 0, event })), ...writer.end()];
}

test('a message gives the same lines however it was split, and loses nothing', () => {
  const piece = fc.constantFrom('word ', '\n', '🙂', 'x'.repeat(1500));
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 30, size: 'max' }), (pieces) => {
      const lines = linesOf(pieces.map((text) => ({ type: 'text', id: 'm', text })));
      expect(lines).toEqual(linesOf([{ type: 'text', id: 'm', text: pieces.join('') }]));
      expect(joinLines(lines)).toBe(pieces.join('').replace(/\n$/, ''));
    }),
  );
});

test("a command's output appears once if it all streamed, and whole if its start was missed", () => {
  const result: RunEvent = { type: 'tool-result', id: 't', status: 'failed', output: 'one\ntwo\n', exitCode: 2 };
  const after = (text: string) => linesOf([{ type: 'tool-output', id: 't', text }, result]).map((line) => line.text);
  expect(after('one\ntwo\n')).toEqual(['one', 'two', '[failed, exit code 2]']);
  expect(after('two\n')).toEqual(['two', 'one', 'two', '[failed, exit code 2]']);
});

test("sub-agents' messages stay apart, and a denied call never reads as done", () => {
  const lines = linesOf([
    { type: 'text', id: 'm', text: 'one', agentId: 'a' },
    { type: 'text', id: 'm', text: 'two', agentId: 'b' },
    { type: 'decision', approvalId: 1, outcome: 'denied', by: 'you', toolId: 't' },
    { type: 'tool-result', id: 't', status: 'ok', output: '' },
  ]);
  expect(joinLines(lines)).toBe('[sub-agent] one\n[sub-agent] two\n[denied: you]\n[denied]');
});
