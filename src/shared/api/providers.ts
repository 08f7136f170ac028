import { z } from 'zod';
import type { AgentInfo, ProviderInfo, ProviderStatus } from '../provider.ts';
import { returns } from './method.ts';

export const providersApi = {
  /** Immediate: starts no CLI. */
  'providers.list': returns<ProviderInfo[]>()(z.void()),
  /** Probes the CLI, unless a recent result is at hand and `refresh` is off. */
  'providers.status': returns<ProviderStatus>()(
    z.strictObject({ provider: z.string(), refresh: z.boolean().default(false) }),
  ),
  'providers.agents': returns<AgentInfo[]>()(z.strictObject({ provider: z.string().optional() })),
};
