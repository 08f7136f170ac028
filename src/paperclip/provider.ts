import type { Call } from '../shared/api/index.ts';
import type { ProviderStatus } from '../shared/provider.ts';
import type { Config } from './config.ts';

export async function statusesOf(call: Call, refresh: boolean, target?: string): Promise<ProviderStatus[]> {
  const providers = await call('providers.list');
  return Promise.all(providers.map(({ id }) => call('providers.status', { provider: id, refresh, target })));
}

/**
 * Paperclip's New agent page asks for a model and shows none of our fields, so `provider` may be missing.
 * A sign-in plays no part in the choice: one that expires must not move the agent to another account.
 */
export async function providerOf(call: Call, { provider, model }: Config, target: string | undefined): Promise<string> {
  if (provider) return provider;
  const statuses = await statusesOf(call, false, target);
  const unreachable = statuses.find((status) => status.unreachable)?.problem;
  if (unreachable) throw new Error(unreachable);
  const installed = statuses.filter((status) => status.installed);
  if (installed.length === 0)
    throw new Error("No agent CLI is installed. Belay's Providers screen says how to get one.");
  const [only, ...others] =
    installed.length === 1 ? installed : installed.filter(({ models }) => models.some(({ id }) => id === model));
  if (only && others.length === 0) return only.id;
  const ids = installed.map(({ id }) => id).join(', ');
  throw new Error(`Choose a model that only one provider offers, or set this agent's "provider" to one of: ${ids}.`);
}
