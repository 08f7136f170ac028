import type { Access } from './access.ts';
import type { AttachmentKind } from './message.ts';
import type { ProviderOption } from './run.ts';

/** What a provider can do. The host refuses anything else by name, before the CLI is started. */
export interface Capabilities {
  /** The run options that it honours. */
  options: ProviderOption[];
  /** What a message may carry besides text and text files. Default: nothing. */
  attachments?: Exclude<AttachmentKind, 'text'>[];
  /** What its CLI does by itself in a conversation. `abilitiesOf` says what happens without each. */
  features?: ('steer' | 'background' | 'context' | 'compact' | 'commands' | 'fork')[];
  /**
   * How its agent puts a plan forward, if `options` has `plan`.
   * - `answers`, the default: it has no plan mode. The run asks for a plan in words, and takes its last message.
   * - `proposes`: it ends its turn with a `plan` event.
   * - `asks`: it asks for approval in mid-turn, through `ask`, and goes on by itself.
   */
  planning?: 'answers' | 'proposes' | 'asks';
}

/** How a provider does something. `note` says what Belay does instead, or why it cannot be done. */
export type Ability = { how: 'native'; note: null } | { how: 'emulated' | 'none'; note: string };

export type AbilityName =
  | 'images'
  | 'pdfs'
  | 'steer'
  | 'background'
  | 'model'
  | 'effort'
  | 'plan'
  | 'context'
  | 'compact'
  | 'commands'
  | 'fork';

export type Abilities = Record<AbilityName, Ability>;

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

/** A way to sign in that a CLI itself offers. */
export interface SignInMethod {
  id: string;
  name: string;
  description: string | null;
  /** Set if it takes a terminal. Otherwise the CLI signs in by itself, as in a browser that it opens. */
  terminal?: { args: string[]; env?: Record<string, string> };
}

/** What a CLI says of itself without spending a token. */
export interface AccountStatus {
  /** `null` when the CLI cannot tell. */
  signedIn: boolean | null;
  /** Which account or key pays for a run, such as `API key in ANTHROPIC_API_KEY`. Never the secret itself. */
  payer: string | null;
  models: ModelInfo[];
  quota: QuotaWindow[];
  signInMethods?: SignInMethod[];
  /** Why the levels that rely on the CLI's own sandbox cannot be had until the user sets it up. */
  noSandbox?: string;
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
  abilities: Abilities;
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

/** Whether a provider can work unasked in a sandbox on a machine. */
export interface SandboxProof {
  /** Whether it was seen to stop a write. With no `problem` either, Belay cannot tell before a run. */
  proven: boolean;
  /** Why there is none, with the remedy. */
  problem: string | null;
  /** What it does not keep from the agent, though the other providers' sandboxes do. */
  caveat: string | null;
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

/** What a test of a target found there. */
export type TargetReport = { name: string } & (
  | { problem: null; home: string; providers: ProviderStatus[]; warnings: string[] }
  | { problem: string }
);
