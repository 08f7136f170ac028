import { ACCESS_LEVELS } from '../../shared/access.ts';
import { FailureError, messageOf } from '../../shared/failure.ts';
import type { AccountStatus, AgentInfo, ProviderInfo, ProviderStatus } from '../../shared/provider.ts';
import { withDeadline } from '../deadline.ts';
import type { Changes } from '../host/changes.ts';
import type { Cli, Environment } from '../process/cli.ts';
import type { Supervisor } from '../process/supervisor.ts';
import type { SettingsFile } from '../settings/settings-file.ts';
import { bindCli, CliFinder, type InstalledCli, versionProblem } from './installed-cli.ts';
import type { Provider } from './provider.ts';
import { userProviders } from './registry.ts';

const PROBE_DEADLINE_MS = 40_000;
const STATUS_LIFETIME_MS = 60_000;
const UNKNOWN_ACCOUNT: AccountStatus = { signedIn: null, payer: null, models: [], quota: [] };

type Probed = Omit<ProviderStatus, keyof ProviderInfo | 'paused'>;

export interface ProviderServiceParts {
  builtIn: Provider[];
  settings: SettingsFile;
  supervisor: Supervisor;
  env: Environment;
  changes: Changes;
  /** An empty folder, so that a probe loads no project. */
  probeFolder: string;
}

/** Which providers there are, and what state each is in. */
export class ProviderService {
  readonly #parts: ProviderServiceParts;
  readonly #finder: CliFinder;
  readonly #probes = new Map<string, { result: Promise<Probed>; expires: number }>();
  readonly #signedOutAt = new Map<string, number>();

  constructor(parts: ProviderServiceParts) {
    this.#parts = parts;
    this.#finder = new CliFinder(parts.supervisor);
    let lookup = this.#lookupSettings();
    parts.changes.on('settings', () => {
      if (lookup === this.#lookupSettings()) return;
      lookup = this.#lookupSettings();
      this.#probes.clear();
      parts.changes.bump('providers');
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
  async ready(provider: Provider): Promise<InstalledCli> {
    const installed = await this.#find(provider);
    const problem = versionProblem(provider, installed);
    if (!problem) return installed;
    this.#finder.forget(provider.id);
    throw new FailureError('unsupported', problem);
  }

  async status(id: string, refresh: boolean): Promise<ProviderStatus> {
    const provider = this.get(id);
    let probe = this.#probes.get(id);
    if (refresh || !probe || probe.expires < Date.now()) {
      if (refresh) this.#finder.forget(id);
      probe = { result: this.#probe(provider), expires: Date.now() + STATUS_LIFETIME_MS };
      this.#probes.set(id, probe);
    }
    const probed = await probe.result;
    if (refresh) {
      if (probed.signedIn !== false) this.#signedOutAt.delete(id);
      this.#parts.changes.bump('providers');
    }
    return { ...describeProvider(provider), ...probed, paused: this.#signedOutAt.has(id) };
  }

  /** A CLI that cannot be started has none. */
  async agentsOf(provider: Provider): Promise<AgentInfo[]> {
    const installed = provider.listAgents && (await this.ready(provider).catch(() => undefined));
    if (!installed) return [];
    const agents = await this.#inspect(provider, installed, async (cli) => (await provider.listAgents?.(cli)) ?? []);
    return agents.map((agent) => ({ ...agent, provider: provider.id, source: 'cli' }));
  }

  /** Runs that were already queued when a run found the provider signed out wait, rather than fail one by one. */
  isPausedFor(id: string, queuedAt: number): boolean {
    return queuedAt <= (this.#signedOutAt.get(id) ?? -1);
  }

  paused(): string[] {
    return [...this.#signedOutAt.keys()];
  }

  noteSignIn(id: string, signedIn: boolean): void {
    if (signedIn && !this.#signedOutAt.delete(id)) return;
    if (!signedIn) this.#signedOutAt.set(id, performance.now());
    this.#probes.delete(id);
    this.#parts.changes.bump('providers');
  }

  #lookupSettings(): string {
    const { providerPaths, acpAgents, passEnv } = this.#parts.settings.values;
    return JSON.stringify([providerPaths, acpAgents, passEnv]);
  }

  #find(provider: Provider): Promise<InstalledCli> {
    return this.#finder.find(provider, this.#parts.settings.values, this.#parts.env);
  }

  async #probe(provider: Provider): Promise<Probed> {
    let found: Pick<Probed, 'installed' | 'path' | 'version' | 'supported'> | undefined;
    let account = UNKNOWN_ACCOUNT;
    let problem: string | null;
    try {
      const installed = await this.#find(provider);
      problem = versionProblem(provider, installed);
      found = { installed: true, path: installed.executable.path, version: installed.version, supported: !problem };
      if (!problem) account = await this.#inspect(provider, installed, (cli) => provider.probe(cli));
    } catch (error) {
      problem = messageOf(error);
      found ??= { installed: !(error instanceof FailureError), path: null, version: null, supported: false };
    }
    return { ...found, ...account, problem, checkedAt: Date.now() };
  }

  async #inspect<T>(provider: Provider, installed: InstalledCli, ask: (cli: Cli) => Promise<T>): Promise<T> {
    const scope = this.#parts.supervisor.openScope();
    const cli = bindCli(installed, scope, this.#parts.probeFolder, { broken: () => {}, noise: () => {} });
    try {
      return await withDeadline(ask(cli), PROBE_DEADLINE_MS, () => {
        throw new Error(`${provider.label} did not answer in 40 s. Check that it starts in a terminal.`);
      });
    } finally {
      await scope.kill();
    }
  }
}

export function describeProvider(provider: Provider): ProviderInfo {
  return {
    id: provider.id,
    label: provider.label,
    installHint: provider.installHint,
    minVersion: provider.minVersion,
    notice: provider.notice ?? null,
    access: ACCESS_LEVELS.map((access) => ({ access, refusal: provider.refuseAccess(access) })),
    canSignIn: provider.terminal?.signIn !== undefined,
    canSignOut: provider.terminal?.signOut !== undefined,
    hasTerminal: provider.terminal?.interactive !== undefined,
  };
}
