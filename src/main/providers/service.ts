import { isDeepStrictEqual } from 'node:util';
import { abilitiesOf } from '../../shared/abilities.ts';
import { ACCESS_LEVELS, isSandboxed } from '../../shared/access.ts';
import type { AgentCommand } from '../../shared/conversation.ts';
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
import type { Cli, Environment } from '../machines/process/cli.ts';
import { variablesNamed } from '../machines/process/environment.ts';
import { findThroughShell } from '../machines/process/shell-lookup.ts';
import type { Supervisor } from '../machines/process/supervisor.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import { deadPaths } from './dead-paths.ts';
import {
  bindCli,
  CliFinder,
  environmentOf,
  type InstalledCli,
  seemsInstalled,
  versionProblem,
} from './installed-cli.ts';
import { payingVariables } from './payer.ts';
import type { Provider } from './provider.ts';
import { ProviderCache } from './provider-cache.ts';
import { userProviders } from './registry.ts';

const PROBE_DEADLINE_MS = 40_000;
const STATUS_LIFETIME_MS = 60_000;
const UNKNOWN_ACCOUNT: AccountStatus = { signedIn: null, payer: null, models: [], quota: [] };

type Probed = Omit<ProviderStatus, Exclude<keyof ProviderInfo, 'access'> | 'paused'>;

export interface ProviderServiceParts {
  builtIn: Provider[];
  settings: SettingsFile;
  machines: Machines;
  supervisor: Supervisor;
  topics: Topics;
}

/** Which providers there are, and what state each is in. `variables` are a caller's, and count over the host's. */
export class ProviderService {
  readonly #parts: ProviderServiceParts;
  readonly #finder = new CliFinder((command) =>
    findThroughShell(command, this.#parts.machines.local.env, this.#parts.supervisor),
  );
  readonly #probes = new ProviderCache<Probed>();
  /** By provider and machine, then by folder: the commands that a run last reported. */
  readonly #commands = new Map<string, Map<string, AgentCommand[]>>();
  /** The optional providers that a check has found, which may be on a target or behind a shell's alias. */
  readonly #found = new Set<string>();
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

  /** A user's own agent keeps its id if a later Belay brings a provider of that name. */
  all(): Provider[] {
    const all = [...this.#parts.builtIn, ...userProviders(this.#parts.settings.values)];
    return [...new Map(all.map((provider) => [provider.id, provider])).values()];
  }

  /** Those worth showing. Starts no CLI. */
  async listed(variables: Environment): Promise<Provider[]> {
    const { settings, machines } = this.#parts;
    const all = this.all();
    const isListed = (provider: Provider): boolean | Promise<boolean> =>
      !provider.isOptional ||
      this.#found.has(provider.id) ||
      seemsInstalled(provider, settings.values, machines.local, variables);
    const listed = await Promise.all(all.map(isListed));
    return all.filter((_, index) => listed[index]);
  }

  get(id: string): Provider {
    const all = this.all();
    const provider = all.find((each) => each.id === id);
    if (!provider)
      throw new Error(`There is no provider "${id}". Use one of: ${all.map((each) => each.id).join(', ')}.`);
    return provider;
  }

  /** Throws, with the remedy, unless the CLI can be started. */
  async ready(provider: Provider, target?: string, variables: Environment = {}): Promise<InstalledCli> {
    const installed = await this.#find(provider, await this.#parts.machines.get(target), variables);
    const problem = versionProblem(provider, installed);
    if (!problem) return installed;
    this.#finder.forget(provider.id, target);
    throw new FailureError('unsupported', problem);
  }

  async status(id: string, refresh: boolean, target?: string, variables: Environment = {}): Promise<ProviderStatus> {
    const key = providerKey(id, target);
    const provider = this.get(id);
    if (refresh) {
      this.#finder.forget(id, target);
      this.#probes.forget(key);
    }
    const own = target
      ? {}
      : variablesNamed(this.#environmentOf(provider, variables), ['PATH', ...this.#passedTo(provider)]);
    const probed = await this.#probes.get(
      key,
      JSON.stringify(own),
      () => this.#probe(provider, target, variables),
      () => STATUS_LIFETIME_MS,
    );
    if (provider.isOptional && probed.installed && !this.#found.has(id)) {
      this.#found.add(id);
      this.#parts.topics.bump('providers');
    }
    // Runs are paused for the host's own sign-in. A check with a caller's key says nothing of that one.
    const isHosts =
      target !== undefined || isDeepStrictEqual(this.payerOf(provider, variables), this.payerOf(provider, {}));
    if (refresh) {
      if (isHosts && probed.signedIn !== false) this.#signedOutAt.delete(key);
      this.#parts.topics.bump('providers');
    }
    return { ...describeProvider(provider), ...probed, paused: isHosts && this.#signedOutAt.has(key) };
  }

  async authenticate(id: string, method: string, target?: string): Promise<void> {
    const provider = this.get(id);
    const { authenticate } = provider;
    if (!authenticate) throw new Error(`${provider.label} signs in only in a terminal.`);
    await this.#withCli(await this.ready(provider, target), (cli) => authenticate(cli, method));
    this.noteSignIn(id, true, target);
  }

  /** The variables that choose the account for a run on this computer. */
  payerOf(provider: Provider, variables: Environment): Environment {
    return payingVariables(variablesNamed(this.#environmentOf(provider, variables), this.#passedTo(provider)));
  }

  /** The entries of Settings for this machine that lead nowhere. */
  async deadPaths(target?: string): Promise<string[]> {
    return deadPaths(this.#parts.settings.values, await this.#parts.machines.get(target), this.all());
  }

  /** Drops what is known of a target's CLIs. */
  forget(target: string): void {
    for (const { id } of this.all()) {
      this.#finder.forget(id, target);
      this.#probes.forget(providerKey(id, target));
    }
    this.#parts.topics.bump('providers');
  }

  /** A CLI that cannot be started has none. */
  async agentsOf(provider: Provider, target?: string, variables: Environment = {}): Promise<AgentInfo[]> {
    const installed = provider.listAgents && (await this.ready(provider, target, variables).catch(() => undefined));
    if (!installed) return [];
    const agents = await this.#inspect(provider, installed, async (cli) => (await provider.listAgents?.(cli)) ?? []);
    return agents.map((agent) => ({ ...agent, provider: provider.id, source: 'cli' }));
  }

  async commandsOf(
    provider: Provider,
    project: { cwd: string; trusted: boolean },
    target?: string,
  ): Promise<AgentCommand[]> {
    const { listCommands } = provider;
    const commands = listCommands
      ? await this.#inspect(
          provider,
          await this.ready(provider, target),
          (cli) => listCommands(cli, project),
          project.cwd,
        )
      : (this.#commands.get(providerKey(provider.id, target))?.get(project.cwd) ?? []);
    return commands.filter(({ name }) => name !== 'compact').toSorted((a, b) => a.name.localeCompare(b.name));
  }

  noteCommands(run: { provider: string; cwd: string; target?: string }, commands: AgentCommand[]): void {
    const key = providerKey(run.provider, run.target);
    this.#commands.set(key, (this.#commands.get(key) ?? new Map()).set(run.cwd, commands));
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
    this.#probes.forget(key);
    this.#parts.topics.bump('providers');
  }

  #lookupSettings(): string {
    const { providerPaths, acpAgents, passEnv, targets } = this.#parts.settings.values;
    return JSON.stringify([providerPaths, acpAgents, passEnv, targets]);
  }

  #passedTo(provider: Provider): string[] {
    return [...provider.passEnv, ...this.#parts.settings.values.passEnv];
  }

  #environmentOf(provider: Provider, variables: Environment): Environment {
    return environmentOf(provider, this.#parts.settings.values, this.#parts.machines.local, variables);
  }

  #find(provider: Provider, machine: Machine, variables: Environment): Promise<InstalledCli> {
    return this.#finder.find(provider, this.#parts.settings.values, machine, variables);
  }

  async #probe(provider: Provider, target: string | undefined, variables: Environment): Promise<Probed> {
    let found: Pick<Probed, 'installed' | 'path' | 'version' | 'supported'> | undefined;
    let machine: Machine | undefined;
    let account = UNKNOWN_ACCOUNT;
    let problem: string | null;
    try {
      machine = await this.#parts.machines.get(target);
      const installed = await this.#find(provider, machine, variables);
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
    const access = describeProvider(provider, machine?.platform).access.map((level) => {
      const needsSandbox = level.access.sandbox === 'read-only' || isSandboxed(level.access);
      return { ...level, refusal: level.refusal ?? ((needsSandbox && account.noSandbox) || null) };
    });
    const place = target === undefined ? {} : { target, unreachable: machine === undefined };
    return { ...found, ...account, ...place, access, problem, checkedAt: Date.now() };
  }

  #inspect<T>(provider: Provider, installed: InstalledCli, ask: (cli: Cli) => Promise<T>, cwd?: string): Promise<T> {
    const late = (): never => {
      throw new Error(`${provider.label} did not answer in 40 s. Check that it starts in a terminal.`);
    };
    return this.#withCli(installed, (cli) => withDeadline(ask(cli), PROBE_DEADLINE_MS, late), cwd);
  }

  /** Ends whatever `use` started. */
  async #withCli<T>(
    installed: InstalledCli,
    use: (cli: Cli) => Promise<T>,
    cwd = installed.machine.neutralFolder,
  ): Promise<T> {
    const scope = installed.machine.openScope();
    const cli = bindCli(installed, scope, cwd, { broken: () => {}, noise: () => {} });
    try {
      return await use(cli);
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
    abilities: abilitiesOf(provider.label, provider.capabilities),
    canSignIn: provider.terminal?.signIn !== undefined,
    canSignOut: provider.terminal?.signOut !== undefined,
    hasTerminal: provider.terminal?.interactive !== undefined,
  };
}
