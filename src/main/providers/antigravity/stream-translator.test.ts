import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { AgentEvent } from '../../../shared/event.ts';
import { Message } from './stream-protocol.ts';
import { StreamTranslator } from './stream-translator.ts';

function feed(translator: StreamTranslator, steps: object[], result: object) {
  const events: AgentEvent[] = [];
  for (const step_update of steps) {
    const message = Message.parse({ event: 'step_update', step_update });
    if (message.event === 'step_update') events.push(...translator.step(message.step_update));
  }
  const message = Message.parse({ event: 'result', result: { status: 'SUCCESS', ...result } });
  if (message.event !== 'result') throw new Error('not a result');
  const end = translator.result(message.result);
  return { events: [...events, ...end.events], failure: end.failure };
}

const inputOf = (events: AgentEvent[]) =>
  events.reduce((sum, event) => sum + (event.type === 'usage' ? event.usage.inputTokens : 0), 0);
const silentTool = { step_index: 1, step_type: 'tool', state: 'DONE', tool_name: 'run_command' };
const answer = { step_index: 2, step_type: 'agent_response', state: 'DONE', text_delta: 'Done.' };

describe('properties', () => {
  const anyStep = fc.record(
    {
      step_index: fc.nat(6),
      state: fc.constantFrom('ACTIVE', 'DONE', 'ERROR', 'NEW', null),
      step_type: fc.constantFrom('tool', 'subagent', 'agent_response', 'system_message', 'new', 7),
      text_delta: fc.oneof(fc.string(), fc.jsonValue()),
      tool_info: fc.oneof(fc.record({ name: fc.string(), output: fc.string() }), fc.jsonValue()),
      usage: fc.jsonValue(),
    },
    { requiredKeys: ['step_index'] },
  );

  test('whatever the steps, each call is announced once and then ends once, and all text is kept', () => {
    fc.assert(
      fc.property(fc.array(anyStep, { maxLength: 30 }), (steps) => {
        const { events } = feed(new StreamTranslator(), steps, {});
        const calls = events.filter((event) => event.type === 'tool-call' || event.type === 'tool-result');
        for (const life of Map.groupBy(calls, ({ id }) => id).values()) {
          expect(life.map(({ type }) => type)).toEqual(['tool-call', 'tool-result']);
        }
        const sent = steps.filter((step) => step.step_type === 'agent_response' && typeof step.text_delta === 'string');
        const shown = events.flatMap((event) => (event.type === 'text' ? event.text : []));
        expect(shown.join('')).toBe(sent.map((step) => step.text_delta).join(''));
      }),
    );
  });

  test("counts a process's own tokens once, whatever came before and whichever steps repeat or hide theirs", () => {
    const turn = fc.record({ told: fc.array(fc.nat(1000), { maxLength: 4 }), hidden: fc.nat(1000) });
    fc.assert(
      fc.property(fc.nat(1_000_000), fc.array(turn, { minLength: 1, maxLength: 5 }), (past, turns) => {
        const translator = new StreamTranslator();
        let [total, index] = [past, 0];
        turns.forEach(({ told, hidden }, number) => {
          const steps = told.map((input_tokens) => ({ step_index: index++, state: 'DONE', usage: { input_tokens } }));
          const shown = told.reduce((a, b) => a + b, 0);
          total += shown + hidden;
          const result = { num_turns: number + (past > 0 ? 2 : 1), usage: { input_tokens: total } };
          const { events } = feed(translator, [...steps, ...steps], result);
          expect(inputOf(events)).toBe(past > 0 && number === 0 ? shown : shown + hidden);
        });
      }),
    );
  });

  test('no status but SUCCESS is a success', () => {
    const status = fc.oneof(fc.constantFrom('ERROR', 'CANCELED', 'INVALID', 'WAITING', 'RUNNING', null), fc.string());
    fc.assert(fc.property(status, (each) => feed(new StreamTranslator(), [answer], { status: each }).failure !== null));
  });
});

test('a soft denial blocks its own turn, and not a later one that repeats the list', () => {
  const translator = new StreamTranslator();
  const denied = { denied_actions: [{ action: 'command' }] };
  const first = feed(translator, [{ ...answer, step_index: 0 }, silentTool], denied);
  expect(first.failure?.kind).toBe('denied');
  expect(first.events.at(-1)).toMatchObject({ type: 'tool-result', status: 'denied' });
  const second = feed(translator, [silentTool, answer], denied);
  expect(second.failure).toBeNull();
  expect(second.events).toContainEqual(expect.objectContaining({ type: 'tool-result', status: 'ok' }));
});

test('takes the cause from stderr where the result is vague or calls it a success', () => {
  const after = (line: string, steps: object[], result: object) => {
    const translator = new StreamTranslator();
    translator.stderr(line);
    return feed(translator, steps, result).failure;
  };
  const spent = 'AGY_ERROR: {"status":"RESOURCE_EXHAUSTED","short_error":"Resets in 2h3m","retryable":true}';
  expect(after(spent, [], { status: 'ERROR', error: 'agent failed' })).toMatchObject({
    kind: 'quota',
    resetsAt: expect.any(Number),
  });
  expect(after(spent, [], {})?.kind).toBe('quota');
  expect(after('needs the "mcp" permission, so it was auto-denied', [silentTool], {})?.message).toContain('"mcp"');
  expect(after('[agy] print timeout after 5m', [answer], {})?.kind).toBe('timeout');
});

test('shows a response that no step carried', () => {
  expect(feed(new StreamTranslator(), [], { response: 'Hello' }).events).toMatchObject([
    { type: 'text', text: 'Hello' },
  ]);
});
