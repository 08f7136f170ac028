import { expect, test } from 'vitest';
import { describeAccount } from './account.ts';
import { toQuota, whenQuotaResets } from './quota.ts';

test('a subscription pays even beside a key in the environment, unless the model provider names that key', () => {
  const reply = { account: { type: 'chatgpt', email: 'a@example.com', planType: 'plus' }, requiresOpenaiAuth: true };
  const env = { OPENAI_API_KEY: 'sk-made-up' };
  expect(describeAccount(reply, {}, env).payer).toBe('ChatGPT plus plan of a@example.com');
  const config = { model_provider: 'own', model_providers: { own: { env_key: 'OPENAI_API_KEY' } } };
  expect(describeAccount(reply, config, env).payer).toMatch(/^API key in OPENAI_API_KEY/);
  expect(describeAccount(reply, config, {}).signedIn).toBe(false);
});

test('a quota comes back when its spent window resets', () => {
  const quota = toQuota({
    rateLimits: {
      primary: { usedPercent: 100, windowDurationMins: 300, resetsAt: 5 },
      secondary: { usedPercent: 40, windowDurationMins: 10_080, resetsAt: 9 },
    },
  });
  expect(quota.map(({ label }) => label)).toEqual(['5 h', 'weekly']);
  expect(whenQuotaResets(quota)).toBe(5000);
  expect(whenQuotaResets(quota.slice(1))).toBeUndefined();
});
