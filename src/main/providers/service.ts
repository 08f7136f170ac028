import { ACCESS_LEVELS } from '../../shared/access.ts';
import { FailureError, messageOf } from '../../shared/failure.ts';
import {
  type AccountStatus,
  type AgentInfo,
  type ProviderInfo,
  type ProviderStatus,
  providerKey,
} from '../../shared/provider.ts';
import type { Topics } from '../callers/topics.ts';
import { withDeadline } from '../deadline.ts';
import type { Machine } from '../machines/machine.ts';
import type { Machines } from '../machines/machines.ts';
import type { Cli } from '../machines/process/cli.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import { bindCli, CliFinder, type InstalledCli, versionProblem } from './installed-cli.ts';
import type { Provider } from './provider.ts';
import { userProviders } from './registry.ts';

const PROBE_DEADLINE_MS = 40_000;
const STATUS_LIFETIME_MS = 60_000;
const UNKNOWN_ACCOUNT: AccountStatus = { signedIn: null, payer: null, models: [], quota: [] };

type Probed = Omit<ProviderStatus, Exclude<keyof ProviderInfo, 'access'> | 'paused'>;

export interface ProviderServiceParts {
  builtIn: Provider[];
  settings: SettingsFile;
  machines: Machines;
  topics: Topics;
}

/** Which providers there are, and what state each is in. */
export class ProviderService {
  readonly #parts: ProviderServiceParts;
  readonly #finder = new CliFinder();
  readonly #probes = new Map<string, { result: Promise<Probed>; expires: number }>();
  readonly #signedOutAt = new Map<string, number>();

  constructor(parts: ProviderServiceParts) {
    this.#parts = parts;
    let lookup = this.#lookupSettings();
    parts.topics.on('settings', () => {
      if (lookup === this.#lookupSettings()) return;
      lookup = this.#lookupSettings();
      this.#probes.clear();
      parts.topics.bump('providers');
    });
  }

  all(): Provider[] {
    return [...this.#parts.builtIn, ...userProviders(this.#parts.settings.values)];
  }

  get(id: string): Provider {
    const all = this.all();
    const provider = all.find((each) => each.id === id);
    if (!provider)
      throw new Error(`There is no provider "${id}". Use one of: ${all.map((each) => each.id).join(', ')}.`);
    return provider;
  }

  /** Throws, with the remedy, unless the CLI can be started. */
  async ready(provider: Provider, target?: string): Promise<InstalledCli> {
    const installed = await this.#find(provider, await this.#parts.machines.get(target));
    const problem = versionProblem(provider, installed);
    if (!problem) return installed;
    this.#finder.forget(provider.id, target);
    throw new FailureError('unsupported', problem);
  }

  async status(id: string, refresh: boolean, target?: string): Promise<ProviderStatus> {
    const key = providerKey(id, target);
    const provider = this.get(id);
    let probe = this.#probes.get(key);
    if (refresh || !probe || probe.expires < Date.now()) {
      if (refresh) this.#finder.forget(id, target);
      probe = { result: this.#probe(provider, target), expires: Date.now() + STATUS_LIFETIME_MS };
      this.#probes.set(key, probe);
    }
    const probed = await probe.result;
    if (refresh) {
      if (probed.signedIn !== false) this.#signedOutAt.delete(key);
      this.#parts.topics.bump('providers');
    }
    return { ...describeProvider(provider), ...probed, paused: this.#signedOutAt.has(key) };
  }

  /** Drops what is known of a target's CLIs. */
  forget(target: string): void {
    for (const { id } of this.all()) {
      this.#finder.forget(id, target);
      this.#probes.delete(providerKey(id, target));
    }
    this.#parts.topics.bump('providers');
  }

  /** A CLI that cannot be started has none. */
  async agentsOf(provider: Provider, target?: string): Promise<AgentInfo[]> {
    const installed = provider.listAgents && (await this.ready(provider, target).catch(() => undefined));
    if (!installed) return [];
    const agents = await this.#inspect(provider, installed, async (cli) => (await provider.listAgents?.(cli)) ?? []);
    return agents.map((agent) => ({ ...agent, provider: provider.id, source: 'cli' }));
  }

  /** Runs that were already queued when a run found the provider signed out wait, rather than fail one by one. */
  isPausedFor(id: string, queuedAt: number, target?: string): boolean {
    return queuedAt <= (this.#signedOutAt.get(providerKey(id, target)) ?? -1);
  }

  /** One on a target reads `codex@big`. */
  paused(): string[] {
    return [...this.#signedOutAt.keys()];
  }

  noteSignIn(id: string, signedIn: boolean, target?: string): void {
    const key = providerKey(id, target);
    if (signedIn && !this.#signedOutAt.delete(key)) return;
    if (!signedIn) this.#signedOutAt.set(key, performance.now());
    this.#probes.delete(key);
    this.#parts.topics.bump('providers');
  }

  #lookupSettings(): string {
    const { providerPaths, acpAgents, passEnv, targets } = this.#parts.settings.values;
    return JSON.stringify([providerPaths, acpAgents, passEnv, targets]);
  }

  #find(provider: Provider, machine: Machine): Promise<InstalledCli> {
    return this.#finder.find(provider, this.#parts.settings.values, machine);
  }

  async #probe(provider: Provider, target: string | undefined): Promise<Probed> {
    let found: Pick<Probed, 'installed' | 'path' | 'version' | 'supported'> | undefined;
    let machine: Machine | undefined;
    let account = UNKNOWN_ACCOUNT;
    let problem: string | null;
    try {
      machine = await this.#parts.machines.get(target);
      const installed = await this.#find(provider, machine);
      problem = versionProblem(provider, installed);
      found = { installed: true, path: installed.executable.path, version: installed.version, supported: !problem };
      if (!problem) account = await this.#inspect(provider, installed, (cli) => provider.probe(cli));
    } catch (error) {
      problem = messageOf(error);
      found ??= {
        installed: machine !== undefined && !(error instanceof FailureError),
        path: null,
        version: null,
        supported: false,
      };
    }
    const { access } = describeProvider(provider, machine?.platform);
    const place = target === undefined ? {} : { target, unreachable: machine === undefined };
    return { ...found, ...account, ...place, access, problem, checkedAt: Date.now() };
  }

  async #inspect<T>(provider: Provider, installed: InstalledCli, ask: (cli: Cli) => Promise<T>): Promise<T> {
    const scope = installed.machine.openScope();
    const cli = bindCli(installed, scope, installed.machine.neutralFolder, { broken: () => {}, noise: () => {} });
    try {
      return await withDeadline(ask(cli), PROBE_DEADLINE_MS, () => {
        throw new Error(`${provider.label} did not answer in 40 s. Check that it starts in a terminal.`);
      });
    } finally {
      await scope.kill();
    }
  }
}

export function describeProvider(provider: Provider, platform?: NodeJS.Platform): ProviderInfo {
  return {
    id: provider.id,
    label: provider.label,
    installHint: provider.installHint,
    minVersion: provider.minVersion,
    notice: provider.notice ?? null,
    access: ACCESS_LEVELS.map((access) => ({ access, refusal: provider.refuseAccess(access, platform) })),
    runsOnTargets: provider.capabilities.targets === true,
    canSignIn: provider.terminal?.signIn !== undefined,
    canSignOut: provider.terminal?.signOut !== undefined,
    hasTerminal: provider.terminal?.interactive !== undefined,
  };
}
