import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ToolHooks } from './descriptor.ts';
import type { Update } from './protocol.ts';
import { Translator } from './translator.ts';
import { standardUsage } from './usage.ts';

const say = (text: string, messageId?: string) => ({
  sessionUpdate: 'agent_message_chunk',
  content: { text },
  messageId,
});
const call = (fields: object = {}) => ({ sessionUpdate: 'tool_call', toolCallId: 't', ...fields });
const change = (status: string, text: string) => ({
  sessionUpdate: 'tool_call_update',
  toolCallId: 't',
  status,
  title: null,
  content: [{ type: 'content', content: { text } }],
});

function translate(updates: Update[], hooks: ToolHooks = {}) {
  const translator = new Translator('/project', hooks, 'p');
  return updates.flatMap((update) => translator.translate(update));
}

test('a tool call or a new message id starts a new message', () => {
  const events = translate([say('a'), say('b'), call(), say('c'), say('d', 'next')]);
  expect(events.flatMap((event) => (event.type === 'text' ? event.id : []))).toEqual(['p-1', 'p-1', 'p-2', 'p-3']);
});

test('repeated output becomes its new pieces, and a non-zero exit a failure', () => {
  const started = call({ kind: 'execute', title: 'Build', rawInput: { command: 'make' } });
  const updates = [started, change('in_progress', 'a'), change('in_progress', 'ab'), change('completed', 'abc')];
  expect(translate(updates, { readTool: () => ({ exitCode: 2 }) })).toEqual([
    { type: 'tool-call', id: 't', kind: 'run', title: 'make' },
    { type: 'tool-output', id: 't', text: 'a' },
    { type: 'tool-output', id: 't', text: 'b' },
    { type: 'tool-result', id: 't', status: 'failed', output: 'abc', exitCode: 2 },
  ]);
});

test("a sub-agent's edit is marked as its own, and its diff is sent once", () => {
  const edit = call({ kind: 'edit', content: [{ type: 'diff', path: 'a.txt', oldText: null, newText: 'hi\n' }] });
  const done = { ...edit, sessionUpdate: 'tool_call_update', status: 'completed' };
  expect(translate([edit, done], { subAgentOf: () => 'child' })).toMatchObject([
    { type: 'tool-call', agentId: 'child' },
    { type: 'diff', agentId: 'child', changes: [{ path: resolve('/project/a.txt'), kind: 'add' }] },
    { type: 'tool-result', agentId: 'child', status: 'ok' },
  ]);
});

test('a call that was cut short stays failed when the agent reports it completed', () => {
  const translator = new Translator('/project', {}, 'p');
  translator.translate(call());
  expect(translator.abandon()).toMatchObject([{ status: 'failed' }]);
  expect(translator.translate(change('completed', ''))).toEqual([]);
});

test('an unheard-of update is named', () => {
  expect(translate([{ sessionUpdate: 'novel' }])).toEqual([{ type: 'unknown', name: 'novel' }]);
});

test('whatever arrives, all text comes through in order, and a result follows its call', () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const tool = fc.record({
    sessionUpdate: fc.constantFrom('tool_call', 'tool_call_update', 'plan'),
    toolCallId: fc.constantFrom('a', 'b', 7),
    status: fc.constantFrom('pending', 'in_progress', 'completed', 'failed', null),
    kind: fc.constantFrom('execute', 'edit', 'constructor', null),
    ...{ title: junk, content: junk, rawInput: junk, entries: junk },
  });
  const piece = fc.string().map((text) => say(text));
  fc.assert(
    fc.property(fc.array(fc.oneof(tool, piece)), (updates) => {
      const events = translate(updates);
      const said = updates.map((update) => ('messageId' in update ? update.content.text : ''));
      expect(events.map((event) => (event.type === 'text' ? event.text : '')).join('')).toBe(said.join(''));
      const open = new Set<string>();
      for (const event of events) {
        if (event.type === 'tool-call') open.add(event.id);
        if (event.type === 'tool-result') expect(open.delete(event.id)).toBe(true);
      }
    }),
  );
});

test.each([
  [{ inputTokens: 1000, outputTokens: 120, totalTokens: 1120 }],
  [{ inputTokens: 200, outputTokens: 120, totalTokens: 1120 }],
  [{ inputTokens: 1000, outputTokens: 100, totalTokens: 1120 }],
  [{ inputTokens: 200, outputTokens: 100, totalTokens: 1120 }],
])('usage counts the cache and thoughts once, however the agent adds them up: %o', (counts) => {
  const usage = standardUsage({ ...counts, cachedReadTokens: 800, thoughtTokens: 20 }, null);
  expect(usage).toEqual({
    inputTokens: 1000,
    outputTokens: 120,
    cachedTokens: 800,
    reasoningTokens: 20,
    costUsd: null,
  });
});
