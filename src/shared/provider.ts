import type { Access } from './access.ts';

export interface ModelInfo {
  id: string;
  label: string;
  efforts: string[];
  isDefault: boolean;
}

export interface QuotaWindow {
  /** Such as `5 h` or `weekly`. */
  label: string;
  usedPercent: number;
  /** Epoch ms. */
  resetsAt: number | null;
}

/** What a CLI says of itself without spending a token. */
export interface AccountStatus {
  /** `null` when the CLI cannot tell. */
  signedIn: boolean | null;
  /** Which account or key pays for a run, such as `API key in ANTHROPIC_API_KEY`. Never the secret itself. */
  payer: string | null;
  models: ModelInfo[];
  quota: QuotaWindow[];
}

/** What is known of a provider without starting its CLI. */
export interface ProviderInfo {
  id: string;
  label: string;
  installHint: string;
  minVersion: string | null;
  /** Something to read before first use, such as the vendor's terms. */
  notice: string | null;
  /** Every access level, with the reason where the provider refuses it. */
  access: { access: Access; refusal: string | null }[];
  /** Whether it can run on a target too. */
  runsOnTargets?: boolean;
  canSignIn: boolean;
  canSignOut: boolean;
  hasTerminal: boolean;
}

export interface ProviderStatus extends ProviderInfo, AccountStatus {
  /** Where it was looked for. Absent for this computer. */
  target?: string;
  /** Set if that target did not answer, so that nothing is known of the CLI. */
  unreachable?: boolean;
  installed: boolean;
  path: string | null;
  version: string | null;
  supported: boolean;
  /** Why it cannot be used, or could not be checked, with the remedy. */
  problem: string | null;
  /** Set while its queue is held because a run found it signed out. */
  paused: boolean;
  checkedAt: number;
}

/** Each machine has its own copy of a CLI, and its own sign-in. */
export function providerKey(id: string, target: string | undefined): string {
  return target ? `${id}@${target}` : id;
}

export interface AgentInfo {
  provider: string;
  name: string;
  description: string;
  source: 'built-in' | 'user' | 'cli';
  /** A reviewing role, which gets no more than read-only access unless more is asked for. */
  readOnly?: boolean;
}
