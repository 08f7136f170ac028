import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMessage } from './protocol.ts';
import { Translator } from './translator.ts';

function translate(lines: unknown[]) {
  const translator = new Translator();
  return lines.flatMap((line) => parseMessage(line) ?? []).flatMap((message) => translator.translate(message));
}

const stream = (event: object) => ({ type: 'stream_event', event, parent_tool_use_id: null });
const assistant = (id: string, block: object, rest = {}) => ({
  type: 'assistant',
  message: { id, content: [block] },
  ...rest,
});

test('sends every word once, however much of each block was streamed, while a sub-agent talks too', () => {
  const block = fc.record({
    kind: fc.constantFrom('text', 'thinking'),
    pieces: fc.array(fc.string()),
    cut: fc.nat(12),
  });
  fc.assert(
    fc.property(fc.array(fc.array(block)), (replies) => {
      const lines = replies.flatMap((blocks, index) => [
        stream({ type: 'message_start', message: { id: `m${index}` } }),
        ...blocks.flatMap(({ kind, pieces, cut }) => [
          ...pieces.slice(0, cut).map((piece) => stream({ type: 'content_block_delta', delta: { [kind]: piece } })),
          assistant('aside', { type: 'text', text: 'x' }, { agent_id: 'a1' }),
          assistant(`m${index}`, { type: kind, [kind]: pieces.join('') }),
        ]),
      ]);
      const own = translate(lines).filter(({ agentId }) => !agentId);
      for (const [type, kind] of Object.entries({ text: 'text', reasoning: 'thinking' })) {
        const sent = own.flatMap((event) => (event.type === type && 'text' in event ? event.text : []));
        const said = replies.flat().flatMap((each) => (each.kind === kind ? each.pieces : []));
        expect(sent.join('')).toBe(said.join(''));
      }
    }),
  );
});

test('survives any JSON, also under a known type', () => {
  const type = fc.constantFrom('assistant', 'user', 'result', 'stream_event', 'system');
  const typed = fc.record({ type, subtype: fc.jsonValue(), message: fc.jsonValue(), event: fc.jsonValue() });
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), typed), (line) => {
      expect(translate([line]).filter((event) => event.type !== 'unknown')).toEqual([]);
    }),
  );
});

test('names a message that it has never heard of, and skips heartbeats and new kinds of block', () => {
  const heartbeat = { type: 'tool_progress', parent_tool_use_id: 't1' };
  const lines = [heartbeat, { type: 'system', subtype: 'novel' }, assistant('m', { type: 'hologram' })];
  expect(translate(lines)).toEqual([{ type: 'unknown', name: 'novel' }]);
});

test("does not take a failed model call for the agent's words", () => {
  const failed = (rest: object) => assistant('m', { type: 'text', text: 'API Error' }, { error: 'unknown', ...rest });
  expect(translate([failed({}), failed({ agent_id: 'a1' })])).toEqual([
    { type: 'notice', level: 'error', text: 'API Error', agentId: 'a1' },
  ]);
});

test('counts what is new since the last result, with cached tokens as input', () => {
  const used = { inputTokens: 1, outputTokens: 2, cacheReadInputTokens: 30, cacheCreationInputTokens: 400 };
  const result = {
    type: 'result',
    subtype: 'success',
    total_cost_usd: 9,
    modelUsage: { opus: { inputTokens: 9000 } },
    model_usage_since_last_result: { opus: used },
  };
  const usage = { inputTokens: 431, outputTokens: 2, cachedTokens: 30, reasoningTokens: 0, costUsd: null };
  expect(translate([result])).toEqual([{ type: 'usage', model: 'opus', usage }]);
});

test('tells sub-agents from background commands, and how each ended', () => {
  const task = (subtype: string, id: string, rest: object) => ({ type: 'system', subtype, task_id: id, ...rest });
  const events = translate([
    task('task_started', 'b1', { task_type: 'local_bash' }),
    task('task_started', 'a2', { task_type: 'local_agent', parent_task_id: 'a1', description: 'Look' }),
    task('task_notification', 'a2', { status: 'stopped' }),
    task('task_notification', 'b1', { status: 'completed', summary: 'Build completed' }),
  ]);
  expect(events).toMatchObject([
    { type: 'sub-agent', id: 'a2', agentId: 'a1', state: 'running', name: 'Look' },
    { type: 'sub-agent', id: 'a2', agentId: 'a1', state: 'cancelled' },
    { type: 'notice', text: 'Build completed' },
  ]);
});
