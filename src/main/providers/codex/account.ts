import { z } from 'zod';
import type { AccountStatus, QuotaWindow } from '../../../shared/provider.ts';
import type { Cli, Environment } from '../../machines/process/cli.ts';
import { Connection } from './connection.ts';
import { readModels } from './models.ts';
import { RateLimits, toQuota } from './quota.ts';
import { whyNoWindowsSandbox } from './sandbox.ts';

const AccountReply = z.object({
  account: z.object({ type: z.string(), email: z.string().nullish(), planType: z.string().nullish() }).nullish(),
  requiresOpenaiAuth: z.boolean(),
});
type AccountReply = z.infer<typeof AccountReply>;

const ProviderConfig = z.object({
  model: z.string().nullish(),
  model_provider: z.string().nullish(),
  model_providers: z.record(z.string(), z.object({ env_key: z.string().nullish() })).nullish(),
});
type ProviderConfig = z.infer<typeof ProviderConfig>;

export function readAccount(connection: Connection): Promise<AccountReply> {
  return connection.read('account/read', {}, AccountReply);
}

export function isSignedOut({ account, requiresOpenaiAuth }: AccountReply): boolean {
  return !account && requiresOpenaiAuth;
}

export async function probeAccount(cli: Cli): Promise<AccountStatus> {
  const connection = new Connection(cli);
  try {
    await connection.initialize();
    const [reply, { config }, models, quota, noSandbox] = await Promise.all([
      readAccount(connection),
      connection.read('config/read', {}, z.object({ config: ProviderConfig })),
      readModels(connection),
      readQuota(connection),
      cli.machine.platform === 'win32' ? whyNoWindowsSandbox(connection) : undefined,
    ]);
    return {
      ...describeAccount(reply, config, cli.env),
      models: config.model ? models.map((model) => ({ ...model, isDefault: model.id === config.model })) : models,
      quota,
      ...(noSandbox && { noSandbox }),
    };
  } finally {
    connection.end();
  }
}

export function describeAccount(
  reply: AccountReply,
  config: ProviderConfig,
  env: Environment,
): Pick<AccountStatus, 'signedIn' | 'payer'> {
  const { account } = reply;
  const provider = config.model_provider ?? 'openai';
  const key = config.model_providers?.[provider]?.env_key;
  if (isSignedOut(reply) || (key && !env[key])) return { signedIn: false, payer: null };
  if (key) return { signedIn: true, payer: `API key in ${key}, for the model provider "${provider}"` };
  if (account?.type === 'apiKey') return { signedIn: true, payer: 'API key saved by `codex login`' };
  if (account?.type !== 'chatgpt') return { signedIn: true, payer: `The model provider "${provider}" in config.toml` };
  const plan = ['ChatGPT', account.planType, 'plan'].filter(Boolean).join(' ');
  return { signedIn: true, payer: account.email ? `${plan} of ${account.email}` : plan };
}

/** Only a ChatGPT sign-in has a quota, and reading it needs the network. */
function readQuota(connection: Connection): Promise<QuotaWindow[]> {
  return connection.read('account/rateLimits/read', undefined, RateLimits).then(toQuota, () => []);
}
