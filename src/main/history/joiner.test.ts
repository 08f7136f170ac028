import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RunEvent, StoredEvent } from '../../shared/event.ts';
import { Joiner } from './joiner.ts';

const id = fc.constantFrom('a', 'b');
const agentId = fc.constantFrom(undefined, 'child');
const event = fc.oneof<fc.Arbitrary<RunEvent>[]>(
  fc.record({
    type: fc.constantFrom('text', 'reasoning', 'tool-output'),
    id,
    agentId,
    text: fc.string({ minLength: 1 }),
  }),
  fc.record({ type: fc.constant('tool-result'), id, status: fc.constant('ok'), output: fc.string() }),
  fc.constantFrom({ type: 'plan', text: '' }, { type: 'turn-end', status: 'idle' }),
);

const numbered = (events: RunEvent[]): StoredEvent[] =>
  events.map((each, index) => ({ seq: index + 1, at: 0, event: each }));

test('a message is whole although a sub-agent speaks in its middle, and a result replaces its output', () => {
  const events = numbered([
    { type: 'text', id: 'a', text: 'Hel' },
    { type: 'tool-output', id: 't', text: 'part', agentId: 'child' },
    { type: 'text', id: 'a', text: 'lo' },
    { type: 'tool-result', id: 't', status: 'ok', output: 'all', agentId: 'child' },
  ]);
  expect(new Joiner('run', 1).join(events)).toMatchObject([{ event: { text: 'Hello' } }, { event: { output: 'all' } }]);
});

test('copying a run at any moments gives what copying it once does', () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 40, size: 'max' }), fc.array(fc.nat(40)), (events, moments) => {
      const stored = numbered(events);
      const copy = new Map<string, RunEvent>();
      let from = 1;
      for (const end of [...moments.toSorted((a, b) => a - b), 40]) {
        const joiner = new Joiner('run', from);
        for (const put of joiner.join(stored.slice(from - 1, end))) copy.set(put.key, put.event);
        from = joiner.restartAt;
      }
      expect([...copy]).toEqual(new Joiner('run', 1).join(stored).map((put) => [put.key, put.event]));
    }),
  );
});

test('a huge message is kept whole in bounded parts, and only its last is copied again', () => {
  const events = numbered([...'abcde'].map((letter) => ({ type: 'text', id: 'a', text: letter.repeat(400_000) })));
  const joiner = new Joiner('run', 1);
  const parts = joiner.join(events).map(({ key, event }) => [key, 'text' in event && event.text.length]);
  expect(Object.fromEntries(parts)).toEqual({ 'run:1': 800_000, 'run:3': 800_000, 'run:5': 400_000 });
  expect(joiner.restartAt).toBe(5);
});
