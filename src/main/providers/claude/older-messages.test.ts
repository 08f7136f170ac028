import { expect, test } from 'vitest';
import { OlderMessages } from './older-messages.ts';
import { parseMessage, UsageByModel } from './protocol.ts';

function completer(earlier = {}) {
  const older = new OlderMessages(UsageByModel.parse(earlier));
  return (line: object) => older.complete(parseMessage(line) ?? { type: 'unknown', name: '' });
}

test('running totals become what is new, across a resume and a /clear', () => {
  const totals = (inputTokens: number) => ({ m: { inputTokens, costUSD: inputTokens / 100 } });
  const complete = completer(totals(100));
  const results = [300, 300, 100].map((sum) =>
    complete({ type: 'result', subtype: 'success', modelUsage: totals(sum) }),
  );
  const fresh = results.map((result) => result.type === 'result' && result.model_usage_since_last_result?.m);
  expect(fresh).toMatchObject([{ inputTokens: 200, costUSD: 2 }, undefined, { inputTokens: 100, costUSD: 1 }]);
});

test("a sub-agent's words are not taken for the main agent's", () => {
  const complete = completer();
  const reply = { type: 'assistant', message: { id: 'm', content: [{ type: 'text', text: 'aside' }] } };
  complete({ type: 'system', subtype: 'task_started', task_id: 'child', tool_use_id: 'call' });
  expect(complete({ ...reply, parent_tool_use_id: 'call' })).toMatchObject({ agent_id: 'child' });
  expect(complete({ ...reply, parent_tool_use_id: null })).toMatchObject({ agent_id: undefined });
});
