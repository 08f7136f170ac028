import { expect, test } from 'vitest';
import { describeAccount, quotaWindows } from './account.ts';

test.each([
  [{ tokenSource: 'none' }, false, null],
  [{ subscriptionType: 'Claude Max', email: 'a@example.com' }, true, 'Claude Max subscription of a@example.com'],
  [{ tokenSource: 'none', apiKeySource: 'apiKeyHelper' }, true, 'API key from apiKeyHelper'],
  [
    { tokenSource: 'claude.ai', apiKeySource: 'ANTHROPIC_API_KEY' },
    true,
    'API key from ANTHROPIC_API_KEY, not your Claude subscription',
  ],
  [{ tokenSource: 'CLAUDE_CODE_OAUTH_TOKEN' }, true, 'Token from CLAUDE_CODE_OAUTH_TOKEN'],
  [{ apiProvider: 'bedrock' }, null, 'Your bedrock account'],
])('says who pays for %j', (account, signedIn, payer) => {
  expect(describeAccount(account)).toEqual({ signedIn, payer });
});

test('reads the quota windows that the CLI knows', () => {
  const limits = { five_hour: { utilization: 40, resets_at: '1970-01-01T00:00:01Z' }, seven_day: null };
  expect(quotaWindows({ rate_limits: limits })).toEqual([{ label: '5 h', usedPercent: 40, resetsAt: 1000 }]);
  expect(quotaWindows({ rate_limits: null })).toEqual([]);
});
