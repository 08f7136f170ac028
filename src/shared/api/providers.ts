import { z } from 'zod';
import type { AgentInfo, ProviderInfo, ProviderStatus } from '../provider.ts';
import { TargetName } from '../target.ts';
import { returns } from './method.ts';

export const providersApi = {
  /** Immediate: starts no CLI. */
  'providers.list': returns<ProviderInfo[]>()(z.void()),
  /** Probes the CLI, unless a recent result is at hand and `refresh` is off. */
  'providers.status': returns<ProviderStatus>()(
    z.strictObject({ provider: z.string(), refresh: z.boolean().default(false), target: TargetName.optional() }),
  ),
  /** Resolves when the CLI says that it has signed in, which may take a person some minutes in a browser. */
  'providers.authenticate': returns<void>()(
    z.strictObject({ provider: z.string(), method: z.string(), target: TargetName.optional() }),
  ),
  /** Ids of the providers whose queue is held until a sign-in. Starts no CLI. */
  'providers.paused': returns<string[]>()(z.void()),
  'providers.agents': returns<AgentInfo[]>()(
    z.strictObject({ provider: z.string().optional(), target: TargetName.optional() }),
  ),
};
