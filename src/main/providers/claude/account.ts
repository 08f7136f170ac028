import { z } from 'zod';
import type { AgentCommand } from '../../../shared/conversation.ts';
import type { AccountStatus, QuotaWindow } from '../../../shared/provider.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { Connection } from './connection.ts';
import { Ready } from './protocol.ts';

/** Starts no hook or MCP server, and saves no conversation. */
const QUIET = ['--strict-mcp-config', '--no-session-persistence', '--settings', '{"disableAllHooks":true}'];
const INQUIRY = ['--setting-sources', 'user', ...QUIET];

const BUILT_IN_AGENTS = ['claude', 'general-purpose', 'Explore', 'Plan', 'statusline-setup', 'claude-code-guide'];

const WINDOWS = { five_hour: '5 h', seven_day: 'weekly' };
const Limits = z.object({ rate_limits: z.record(z.string(), z.unknown()) });
const Window = z.object({ utilization: z.number(), resets_at: z.string().nullish() });

export async function probe(cli: Cli): Promise<AccountStatus> {
  const connection = new Connection(cli, INQUIRY);
  const { account, models } = Ready.parse(await connection.request('initialize'));
  const usage = account?.subscriptionType && connection.request('get_usage', { skip_behaviors: true });
  return {
    ...describeAccount(account),
    models: models.map(({ value, displayName, supportedEffortLevels }) => ({
      id: value,
      label: displayName ?? value,
      efforts: supportedEffortLevels,
      isDefault: value === 'default',
    })),
    // The CLI calls this request experimental, and the rest is of use without it.
    quota: usage ? await usage.then(quotaWindows, () => []) : [],
  };
}

export async function listAgents(cli: Cli): Promise<{ name: string; description: string }[]> {
  const { agents } = Ready.parse(await new Connection(cli, INQUIRY).request('initialize'));
  return agents.filter(({ name }) => !BUILT_IN_AGENTS.includes(name));
}

export async function listCommands(cli: Cli, { trusted }: { trusted: boolean }): Promise<AgentCommand[]> {
  const args = trusted ? ['--setting-sources', 'user,project,local', ...QUIET] : INQUIRY;
  const { commands } = Ready.parse(await new Connection(cli, args).request('initialize'));
  // It also lists those that it has retired, and its own internal ones.
  return commands.filter(({ name, description }) => !name.startsWith('__') && !description.startsWith('(removed)'));
}

/** In the CLI's own order: a cloud provider, a key, then a sign-in. It checks none of them before a run. */
export function describeAccount(account: Ready['account']): Pick<AccountStatus, 'signedIn' | 'payer'> {
  if (!account) return { signedIn: null, payer: null };
  const { apiProvider = 'firstParty', apiKeySource = 'none', tokenSource = 'none', subscriptionType, email } = account;
  if (apiProvider !== 'firstParty') return { signedIn: null, payer: `Your ${apiProvider} account` };
  if (apiKeySource !== 'none' && tokenSource !== 'ANTHROPIC_AUTH_TOKEN') {
    const passedOver = ['claude.ai', 'CLAUDE_CODE_OAUTH_TOKEN'].includes(tokenSource);
    return {
      signedIn: true,
      payer: `API key from ${apiKeySource}${passedOver ? ', not your Claude subscription' : ''}`,
    };
  }
  if (subscriptionType || tokenSource === 'claude.ai') {
    return { signedIn: true, payer: `${subscriptionType ?? 'Claude'} subscription${email ? ` of ${email}` : ''}` };
  }
  return tokenSource === 'none'
    ? { signedIn: false, payer: null }
    : { signedIn: true, payer: `Token from ${tokenSource}` };
}

export function quotaWindows(usage: unknown): QuotaWindow[] {
  const limits = Limits.safeParse(usage).data?.rate_limits;
  return Object.entries(WINDOWS).flatMap(([key, label]) => {
    const window = Window.safeParse(limits?.[key]).data;
    return window
      ? { label, usedPercent: window.utilization, resetsAt: Date.parse(window.resets_at ?? '') || null }
      : [];
  });
}
