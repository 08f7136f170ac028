import fc from 'fast-check';
import { expect, test } from 'vitest';
import { THE_WINDOW } from '../../shared/caller.ts';
import type { RunEvent } from '../../shared/event.ts';
import { textsOf } from '../../shared/transcript/outline.ts';
import { NO_USAGE } from '../../shared/usage.ts';
import { Reading, type ReadingOptions } from './reading.ts';

function read(
  events: RunEvent[],
  options: Partial<ReadingOptions> = {},
  limits?: { eventsBefore: number; weight: number },
) {
  const stored = events.map((event, index) => ({ seq: index + 1, at: index, event }));
  const fetch = async (after: number) => stored.slice(after, after + 7);
  const reading = new Reading({ cwd: '/shop', lastSeq: events.length, fetch, ...options }, limits);
  return reading.readTo(events.length, new AbortController().signal);
}

const used = (inputTokens: number): RunEvent => ({ type: 'usage', usage: { ...NO_USAGE, inputTokens } });

test('joins pieces, keeps turns apart, and anchors a result at its call', async () => {
  const { items, anchorIndex } = await read(
    [
      { type: 'text', id: 'a', text: 'Hel' },
      { type: 'tool-call', id: 't', kind: 'run', title: 'ls' },
      { type: 'text', id: 'a', text: 'lo' },
      { type: 'approval', approvalId: 1, kind: 'command', summary: 'ls', toolId: 't' },
      { type: 'decision', approvalId: 1, outcome: 'allowed', by: 'you (window)', decider: THE_WINDOW, toolId: 't' },
      { type: 'tool-result', id: 't', status: 'ok', output: 'a.ts' },
      { type: 'tool-call', id: 'u', kind: 'run', title: 'sleep 9' },
      used(5),
      used(6),
      { type: 'turn-end', status: 'cancelled' },
      { type: 'text', id: 'a', text: 'Again' },
      used(1),
    ],
    { anchor: 6 },
  );
  expect(items).toMatchObject([
    { text: 'Hello' },
    { step: { state: 'ok', verdict: 'allowed by you', output: 'a.ts' } },
    { step: { state: 'stopped' } },
    { status: 'cancelled', usage: { inputTokens: 11 } },
    { text: 'Again' },
    { status: null, usage: { inputTokens: 1 } },
  ]);
  expect(anchorIndex).toBe(1);
});

test("a sub-agent's transcript has its work and that of those under it", async () => {
  const events: RunEvent[] = [
    { type: 'tool-call', id: 't', kind: 'agent', title: 'Scout' },
    { type: 'sub-agent', id: 's', name: 'Scout', state: 'running' },
    { type: 'text', id: 'a', text: 'main' },
    { type: 'text', id: 'a', text: 'own', agentId: 's' },
    { type: 'sub-agent', id: 'd', name: 'Deep', state: 'running', agentId: 's' },
    { type: 'text', id: 'a', text: 'deep', agentId: 'd' },
  ];
  const story = async (subAgentId?: string) =>
    (await read(events, { subAgentId })).items.map((item) => `${item.actor ?? ''}>${textsOf(item)[0]}`);
  expect(await story()).toEqual(['>Scout', '>main', 'Scout>own', 'Scout>Deep', 'Deep>deep']);
  expect(await story('s')).toEqual(['>own', '>Deep', 'Deep>deep']);
});

test('a part is bounded, holds its anchor, and leads on to both ends', async () => {
  const limits = { eventsBefore: 20, weight: 5000 };
  const sizes = fc.array(
    fc.integer({ min: 1, max: 7000 }).map((size) => (size > 6500 ? size : size % 400) + 1),
    {
      minLength: 1,
      maxLength: 80,
      size: 'max',
    },
  );
  await fc.assert(
    fc.asyncProperty(sizes, async (lengths) => {
      const events = lengths.map((length, id): RunEvent => ({ type: 'text', id: `${id}`, text: 'x'.repeat(length) }));
      for (const [way, start] of [
        ['earlier', undefined],
        ['later', 1],
      ] as const) {
        const seen = new Set<number>();
        let anchor: number | undefined = start;
        do {
          const excerpt = await read(events, { anchor }, limits);
          const { items, anchorIndex } = excerpt;
          if (anchor) expect(items.find(({ index }) => index === anchorIndex)?.seq).toBe(anchor);
          expect(items.flatMap(textsOf).join('').length).toBeLessThan(limits.weight + 2 * 7001);
          const before = seen.size;
          for (const { seq } of items) seen.add(seq);
          expect(seen.size).toBeGreaterThan(before);
          anchor = excerpt[way];
        } while (anchor !== undefined);
        expect(seen.size).toBe(events.length);
      }
    }),
  );
});
