import fc from 'fast-check';
import { expect, test } from 'vitest';
import { THE_WINDOW } from '../caller.ts';
import type { RunEvent } from '../event.ts';
import { relativePath } from './format.ts';
import { plainText } from './line.ts';
import { PaneLines } from './pane-lines.ts';

function fold(events: RunEvent[], detailed = false) {
  const transcript = new PaneLines({ cwd: '/shop', detailed });
  for (const [index, event] of events.entries()) transcript.add({ seq: index + 1, at: index * 100, event });
  return transcript;
}
const linesOf = (transcript: PaneLines) => transcript.blocks().flat().map(plainText);
const show = (...events: RunEvent[]) => linesOf(fold(events));

const call: RunEvent = { type: 'tool-call', id: 't', kind: 'run', title: 'npm test' };
const ask: RunEvent = { type: 'approval', approvalId: 1, kind: 'command', summary: 'npm test', toolId: 't' };
const decision = { type: 'decision', approvalId: 1, by: 'you (window)', decider: THE_WINDOW, toolId: 't' } as const;

test('a tool line changes its mark in place', () => {
  const allow: RunEvent = { ...decision, outcome: 'allowed' };
  expect(show(call)).toEqual(['● run  npm test']);
  expect(show(call, ask)).toEqual(['◆ run  npm test']);
  expect(show(call, ask, allow, { type: 'tool-result', id: 't', status: 'ok', output: '1\n2\n3\n4\n5\n' })).toEqual([
    '✓ run  npm test 0.1s',
    '  … 2 more lines',
    '  3',
    '  4',
    '  5',
  ]);
});

test('what was denied or cut off never reads as done', () => {
  const deny: RunEvent = { ...decision, outcome: 'denied', message: 'not now' };
  expect(show(call, ask, deny, { type: 'tool-result', id: 't', status: 'ok', output: '' })).toEqual([
    '✕ run  npm test denied by you: not now',
  ]);
  expect(show(call, { type: 'turn-end', status: 'timed_out' })).toEqual([
    '○ run  npm test not finished',
    '',
    '✕ Timed out',
  ]);
});

test('an edit shows its counts, and its diff on request', () => {
  const events: RunEvent[] = [
    { type: 'tool-call', id: 'e', kind: 'edit', title: '/shop/a.ts' },
    { type: 'diff', id: 'e', changes: [{ path: '/shop/a.ts', kind: 'update', diff: '-a\n+b\n+c\n' }] },
  ];
  expect(show(...events)).toEqual(['● edit a.ts +2 -1']);
  expect(linesOf(fold(events, true))).toEqual(['● edit a.ts +2 -1', '  -a', '  +b', '  +c']);
});

test('a background sub-agent outlasts its call and the turn', () => {
  expect(
    show(
      { type: 'tool-call', id: 'c', kind: 'agent', title: 'Audit' },
      { type: 'sub-agent', id: 's', state: 'running', name: 'Audit' },
      { type: 'tool-result', id: 'c', status: 'ok', output: '' },
      { ...call, agentId: 's' },
      { type: 'turn-end', status: 'idle' },
    ),
  ).toEqual(['● agent Audit', 'Audit › ● run  npm test']);
});

test('two sub-agents of one name are told apart, each on the line of its own call', () => {
  expect(
    show(
      { type: 'tool-call', id: 'c1', kind: 'agent', title: 'Audit' },
      { type: 'tool-call', id: 'c2', kind: 'agent', title: 'Audit' },
      { type: 'sub-agent', id: 's1', state: 'running', name: 'Audit' },
      { type: 'sub-agent', id: 's2', state: 'running', name: 'Audit' },
      { type: 'text', id: 'm', text: 'one', agentId: 's1' },
      { type: 'text', id: 'm', text: 'two', agentId: 's2' },
      { type: 'sub-agent', id: 's1', state: 'cancelled', name: 'Audit' },
    ),
  ).toEqual(['○ agent Audit not finished', '● agent Audit', '', 'Audit › one', '', 'Audit (2) › two']);
});

test('an id that a later turn uses again starts a new message', () => {
  const say = (text: string): RunEvent => ({ type: 'text', id: '1', text });
  expect(show(say('one'), { type: 'turn-end', status: 'succeeded' }, say('two'))).toEqual(['one', '', 'two']);
});

test('a path is shortened only when it surely lies in the folder', () => {
  expect(relativePath('C:\\shop\\a.ts', 'C:\\shop')).toBe('a.ts');
  expect(relativePath('/shop-2/a.ts', '/shop')).toBe('/shop-2/a.ts');
  expect(relativePath('/shop/../a.ts', '/shop')).toBe('/shop/../a.ts');
});

test('a flood keeps its end and says where that starts', () => {
  const transcript = fold(Array.from({ length: 5000 }, (_, n) => ({ type: 'text', id: 'm', text: `line ${n + 1}\n` })));
  transcript.trim(500);
  const lines = linesOf(transcript);
  expect(lines.length).toBeLessThan(1000);
  expect([lines[0], lines.at(-1)]).toEqual([`line ${transcript.firstSeq}`, 'line 5000']);
});

test('a message reads the same however it is split', () => {
  const piece = fc.constantFrom('word ', '\n', '\n\n', '漢', 'x'.repeat(700));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 25, size: 'max' }), (middle) => {
      const pieces = ['start', ...middle, 'end'];
      const lines = show(...pieces.map((text): RunEvent => ({ type: 'text', id: 'm', text })));
      expect(lines.join('\n')).toBe(pieces.join(''));
    }),
  );
});

test('no control character gets through, whatever field carries it', () => {
  const hostile = fc.string({
    unit: fc.constantFrom('\x1b', '[2J', ']52;c;', '\x07', '\r', '\n', '\x9b', '\u202e', 'a'),
  });
  fc.assert(
    fc.property(hostile, fc.boolean(), (text, detailed) => {
      const events: RunEvent[] = [
        { type: 'prompt', text },
        { type: 'sub-agent', id: 's', state: 'running', name: text },
        { type: 'text', id: 'm', text, agentId: 's' },
        { type: 'tool-call', id: 't', kind: 'run', title: text },
        { type: 'diff', id: 't', changes: [{ path: text, kind: 'add', diff: text }] },
        { ...decision, outcome: 'allowed', by: text, decider: undefined, message: text },
        { type: 'tool-output', id: 't', text },
        { type: 'notice', level: 'retry', text },
        { type: 'turn-end', status: 'failed', error: { kind: 'other', message: text } },
      ];
      expect(linesOf(fold(events, detailed)).join('')).not.toMatch(/[\p{Cc}\u202e]/u);
    }),
  );
});
