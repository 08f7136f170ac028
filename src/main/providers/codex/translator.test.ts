import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeTool, shellScript, toFileChange } from './items.ts';
import { Translator } from './translator.ts';

function start() {
  const translator = new Translator();
  translator.root = 'root';
  const feed = (method: string, params: object, threadId = 'root') =>
    translator.translate(method, { threadId, ...params });
  const turn = (status: string, threadId = 'root') =>
    feed(status === 'inProgress' ? 'turn/started' : 'turn/completed', { turn: { id: threadId, status } }, threadId);
  return { translator, feed, turn };
}

test('a message arrives whole and once, however many of its pieces were streamed', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme' })), fc.nat(12), (pieces, streamed) => {
      const { feed } = start();
      const events = [
        ...pieces.slice(0, streamed).flatMap((delta) => feed('item/agentMessage/delta', { itemId: 'm', delta })),
        ...feed('item/completed', { item: { type: 'agentMessage', id: 'm', text: pieces.join('') } }),
      ];
      expect(events.map((event) => (event.type === 'text' ? event.text : '?')).join('')).toBe(pieces.join(''));
    }),
  );
});

test('the parts of a reasoning summary are kept apart, and not repeated', () => {
  const { feed } = start();
  const summary = ['first', 'second'];
  const events = [
    ...summary.flatMap((delta, summaryIndex) =>
      feed('item/reasoning/summaryTextDelta', { itemId: 'r', delta, summaryIndex }),
    ),
    ...feed('item/completed', { item: { type: 'reasoning', id: 'r', summary, content: [] } }),
  ];
  expect(events).toMatchObject([{ text: 'first' }, { text: '\n\nsecond' }]);
});

test('usage counts each request once, whatever came before and however often it is repeated', () => {
  const requests = fc.array(fc.record({ tokens: fc.integer({ min: 1, max: 9999 }), repeats: fc.nat(2) }));
  fc.assert(
    fc.property(fc.nat(), requests, (earlier, made) => {
      const { feed, turn } = start();
      const report = (turnId: string, total: number, last: number) =>
        feed('thread/tokenUsage/updated', {
          turnId,
          tokenUsage: { total: { inputTokens: total, outputTokens: 0 }, last: { inputTokens: last, outputTokens: 0 } },
        });
      const events = [...report('old', earlier, 7), ...turn('inProgress'), ...report('root', earlier, 7)];
      let total = earlier;
      for (const { tokens, repeats } of made) {
        total += tokens;
        for (let sent = 0; sent <= repeats; sent++) events.push(...report('root', total, tokens));
      }
      expect(events).toMatchObject(made.map(({ tokens }) => ({ usage: { inputTokens: tokens } })));
    }),
  );
});

test.each([0, 1, 2])('a sub-agent settles when its parent tells of it at step %i', (position) => {
  const { translator, feed, turn } = start();
  const item = { type: 'subAgentActivity', id: 'c', kind: 'started', agentThreadId: 'kid', agentPath: '/root/scout' };
  const steps = [() => turn('inProgress', 'kid'), () => turn('completed', 'kid')];
  steps.splice(position, 0, () => feed('item/completed', { item }));
  const events = steps.flatMap((step, index) => {
    const made = step();
    if (index === 0) expect(translator.working.has('kid')).toBe(true);
    return made;
  });
  expect(translator.working.size).toBe(0);
  expect(translator.result).toBeUndefined();
  expect(Object.assign({}, ...events)).toEqual({ type: 'sub-agent', id: 'kid', state: 'succeeded', name: 'scout' });
});

test('only a completed turn is a success, and an unreadable ending still ends it', () => {
  const { translator, feed, turn } = start();
  for (const status of ['interrupted', 'failed', 'brandNew']) {
    turn(status);
    expect(translator.result?.ok).toBe(false);
  }
  turn('inProgress');
  feed('turn/completed', { turn: 3 });
  expect(translator.result).toMatchObject({ failure: { kind: 'protocol' } });
  expect(translator.working.size).toBe(0);
});

test('what is new or garbled is reported by name, and never throws', () => {
  const { feed, translator } = start();
  expect(feed('brand/new', {})).toEqual([{ type: 'unknown', name: 'brand/new' }]);
  expect(feed('item/completed', { item: { type: 'hologram' } })).toEqual([{ type: 'unknown', name: 'item hologram' }]);
  const methods = fc.constantFrom('item/completed', 'turn/started', 'error', 'thread/tokenUsage/updated', 'toString');
  fc.assert(
    fc.property(methods, fc.jsonValue(), (name, params) => {
      expect(translator.translate(name, params)).toMatchObject([{ type: 'unknown', name }]);
    }),
  );
});

test('a script comes out of its shell wrapper exactly, and nothing else is unwrapped', () => {
  fc.assert(
    fc.property(fc.string(), (script) => {
      const single = `'${script.replaceAll("'", `'"'"'`)}'`;
      const double = `"${script.replace(/[\\"$`]/g, '\\$&')}"`;
      for (const quoted of [single, double]) expect(shellScript(`/bin/zsh -lc ${quoted}`)).toBe(script);
    }),
  );
  for (const whole of ["./bash -lc 'ls'", "/bin/bash -lc 'ls' extra", "/bin/sh -c 'ls'; rm x", 'pwsh -Command ls']) {
    expect(shellScript(whole)).toBe(whole);
  }
});

test("a saved command is titled without Belay's prefix", () => {
  for (const prefix of ['', ':; ', "/bin/sh '/my data/readable/side-check.sh' inside ticket-1 || exit 1; "]) {
    const item = { type: 'commandExecution', id: 'c', status: 'completed', command: `${prefix}rm -f a; b` } as const;
    expect(describeTool(item).title).toBe('rm -f a; b');
  }
});

test('changes become bare hunks', () => {
  const diff = '--- a\n+++ b\n@@ -1 +1 @@\n-old\n+new\n\n\nMoved to: /b';
  expect(toFileChange({ path: '/a', kind: { type: 'update', move_path: '/b' }, diff })).toEqual({
    path: '/a',
    kind: 'update',
    movedTo: '/b',
    diff: '@@ -1 +1 @@\n-old\n+new',
  });
  expect(toFileChange({ path: '/a', kind: { type: 'delete' }, diff: 'old\n' }).diff).toMatch(/@@\n-old$/);
});
