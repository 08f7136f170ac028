import { expect, test } from 'vitest';
import type { UsageEvent } from '../../../shared/event.ts';
import { addUsage, describeCost, NO_USAGE, type Usage } from '../../../shared/usage.ts';
import { RunEstimator } from './estimate.ts';
import { PRICES, priceOf } from './prices.ts';

test.each([
  ['claude-opus-4-5-20251101', 'claude-opus-4-5'],
  ['claude-opus-4-20250514', 'claude-opus-4'],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'claude-sonnet-4-5'],
  ['claude-haiku-4-5@20251001', 'claude-haiku-4-5'],
  ['openrouter/anthropic/claude-sonnet-4.6', 'claude-sonnet-4-6'],
  ['claude-opus-5-6[1m]', 'claude-opus-5-6'],
  ['Gemini 3.1 Pro (High)', 'gemini-3.1-pro'],
  ['gemini-3.1-pro-preview-customtools', 'gemini-3.1-pro'],
  ['gemini-3.8-flash-high', 'gemini-3.8-flash'],
  ['gpt-5-2025-08-07', 'gpt-5'],
  ['gpt-6.3-astra', 'gpt-6-astra'],
  ['gpt-6.10-sol', 'gpt-6.1-sol'],
])('%s has the price of %s', (model, listed) => {
  expect(PRICES.has(listed)).toBe(true);
  expect(priceOf(model)).toBe(PRICES.get(listed));
});

test.each(['gpt-5.5-pro', 'gpt-oss:20b', 'gpt-3.5', 'claude-opus', 'opus', 'constructor', ''])(
  '“%s” has no price',
  (model) => expect(priceOf(model)).toBeUndefined(),
);

const used = (model: string | undefined, counts: Partial<Usage>): UsageEvent => ({
  type: 'usage',
  model,
  usage: { ...NO_USAGE, ...counts },
});

function costsAfterEach(events: (UsageEvent | 'end')[]): (string | undefined)[] {
  const estimator = new RunEstimator();
  let total = NO_USAGE;
  return events.map((event) => {
    if (event === 'end') estimator.endTurn();
    else total = addUsage(total, estimator.price(event, undefined).usage);
    return describeCost(total);
  });
}

test('the cost that a CLI reports replaces the estimates of its turn, and of no earlier one', () => {
  const call = used('claude-opus-5-6', { inputTokens: 1e6 });
  expect(costsAfterEach([call, 'end', call, call, used('claude-opus-5-6[1m]', { costUsd: 7 })])).toEqual(
    [4, 4, 8, 12, 11].map((usd) => `est. $${usd}.00`),
  );
});

test('tokens with no price show in the figure until the CLI gives their cost', () => {
  const [unknown, known] = [used('local', { inputTokens: 5 }), used('gpt-5.5', { outputTokens: 1e5 })];
  const subAgent = used(undefined, { outputTokens: 1e5 });
  expect(costsAfterEach([unknown, known, subAgent, used('local', { costUsd: 1 })])).toEqual([
    ...[undefined, 'est. $3.00+', 'est. $6.00+', 'est. $7.00'],
  ]);
});

test('the price of an older model is marked, until the CLI gives the cost', () => {
  const [listed, newer] = [used('gpt-6-astra', { inputTokens: 1e5 }), used('gpt-6.3-astra', { inputTokens: 1e5 })];
  expect(costsAfterEach([listed, newer, used('gpt-6.3-astra', { costUsd: 3 })])).toEqual([
    ...['est. $1.00', 'est. ~$2.00', 'est. $4.00'],
  ]);
});

test('a run stored without an estimate keeps its reported cost when it goes on', () => {
  const more = { ...NO_USAGE, inputTokens: 1, estimatedUsd: 1, unpricedTokens: 0 };
  expect(describeCost(addUsage({ ...NO_USAGE, inputTokens: 9, costUsd: 2 }, more))).toBe('est. $3.00');
  expect(describeCost(addUsage({ ...NO_USAGE, inputTokens: 9 }, more))).toBe('est. $1.00+');
});
