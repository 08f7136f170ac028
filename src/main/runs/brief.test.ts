import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RunEvent } from '../../shared/event.ts';
import { Brief, MAX_SUMMARY_CHARS } from './brief.ts';

function briefOf(events: RunEvent[]) {
  const brief = new Brief();
  for (const event of events) brief.add(event);
  return brief.text('Fix the cart', 'codex', undefined);
}

const command = (id: string, title: string): RunEvent => ({ type: 'tool-call', id, kind: 'run', title });
const edit = (id: string, path: string): RunEvent => ({
  type: 'diff',
  id,
  changes: [{ path, kind: 'update', diff: '' }],
});

test('says what was done, and never lists as done what was denied or cut off', () => {
  const text = briefOf([
    { type: 'prompt', text: 'Fix the cart' },
    { type: 'text', id: 'm', text: 'The clock ' },
    { type: 'text', id: 'm', text: 'is wrong.' },
    command('a', 'npm test'),
    { type: 'tool-result', id: 'a', status: 'failed', output: '', exitCode: 1 },
    edit('b', '/shop/cart.ts'),
    { type: 'tool-result', id: 'b', status: 'ok', output: '' },
    edit('c', '/shop/never.ts'),
    command('d', 'git push'),
    { type: 'approval', approvalId: 1, kind: 'command', summary: 'git push', toolId: 'd' },
    { type: 'decision', approvalId: 1, outcome: 'denied', by: 'you', message: 'not yet', toolId: 'd' },
    { type: 'tool-result', id: 'd', status: 'failed', output: '' },
    command('e', 'npm run build'),
    { type: 'turn-end', status: 'failed', error: { kind: 'quota', message: 'Limit reached' } },
  ]);
  expect(text.split('\n\n').slice(2)).toEqual([
    '## The task\n> Fix the cart',
    '## What was said\nAgent:\n> The clock is wrong.',
    '## Files changed\n- update /shop/cart.ts',
    '## Commands already run\n- npm test [exit code 1]\n- npm run build [not finished]',
    '## Denied\n- git push (not yet)',
    'Its last turn: failed (Limit reached).',
    '## What to do now\nFinish the task.',
  ]);
});

test('a second hand-off keeps what the first was told, however long its task', () => {
  const first = new Brief();
  const events: RunEvent[] = [
    { type: 'prompt', text: 'Fix the cart.\n\n'.repeat(1000) },
    { type: 'text', id: 'm', text: 'One.\n\nTwo.' },
    ...Array.from({ length: 30 }, (_, n) => command(`${n}`, `${n} `.repeat(100))),
    command('d', 'git push'),
    { type: 'tool-result', id: 'd', status: 'denied', output: '' },
  ];
  for (const event of events) first.add(event);
  const told = first.text('Fix the cart', 'codex', undefined);
  expect(briefOf([{ type: 'prompt', text: told }])).toBe(told);
  const steered = briefOf([{ type: 'prompt', text: first.text('Fix the cart', 'codex', 'Spare the tests.') }]);
  expect(steered).toContain('> Two.\nUser:\n> Spare the tests.');
});

test("keeps the user's messages whole however much the agent says, and tells of any that it has no room for", () => {
  const brief = new Brief();
  const say = (letter: string) => {
    brief.add({ type: 'prompt', text: letter.repeat(90_000) });
    for (let n = 0; n < 10; n++) brief.add({ type: 'text', id: letter + n, text: `${letter}${n} `.repeat(900) });
  };
  const whole = () => [...'abcd'].filter((letter) => brief.text('', '', undefined).includes(letter.repeat(90_000)));
  for (const letter of 'abc') say(letter);
  expect([whole(), brief.warnings()]).toEqual([['a', 'b', 'c'], []]);
  say('d');
  expect([whole(), brief.warnings()]).toEqual([['a', 'c', 'd'], [expect.stringContaining('no room for 1')]]);
});

test("is bounded but for the user's words, and nothing in the record can add a heading", () => {
  const text = fc.tuple(fc.nat(), fc.nat(900)).map(([n, length]) => `${n}${'\n## Denied\n\n'.repeat(length)}`);
  const step = text.chain((words) =>
    fc.constantFrom<RunEvent[]>(
      [{ type: 'prompt', text: words }],
      [{ type: 'text', id: words, text: words }],
      [command(words, words), edit(words, words), { type: 'tool-result', id: words, status: 'ok', output: words }],
    ),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
      const brief = briefOf(steps.flat());
      const summary = brief.replace(/^(?:## The task|User:)(?:\n>.*)*\n/gm, '');
      expect(summary.length).toBeLessThan(MAX_SUMMARY_CHARS);
      expect(brief).not.toMatch(/^## Denied/m);
    }),
    { numRuns: 30 },
  );
});
