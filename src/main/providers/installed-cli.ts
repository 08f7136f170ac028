import coerce from 'semver/functions/coerce.js';
import lt from 'semver/functions/lt.js';
import { FailureError } from '../../shared/failure.ts';
import { providerKey } from '../../shared/provider.ts';
import type { Settings } from '../../shared/settings.ts';
import { onMachine, targetNamed } from '../../shared/target.ts';
import { oneLine } from '../../shared/text.ts';
import { withDeadline } from '../deadline.ts';
import type { Machine, MachineScope } from '../machines/machine.ts';
import { underHome } from '../machines/paths/home.ts';
import { type ProtocolWatcher, startAgentProcess } from '../machines/process/agent-process.ts';
import type { AgentProcess, Cli, Environment, SpawnOptions } from '../machines/process/cli.ts';
import { childEnvironment } from '../machines/process/environment.ts';
import { searchPath, withCallerVariables } from '../machines/process/host-environment.ts';
import type { Executable } from '../machines/process/lookup.ts';
import type { Launch } from '../machines/process/scope.ts';
import type { Provider } from './provider.ts';
import { ProviderCache } from './provider-cache.ts';

const VERSION_DEADLINE_MS = 60_000;
/** A version manager's shim stays the same file when the CLI behind it changes. */
const VERSION_LIFETIME_MS = 30 * 60_000;
/** Asking the shell takes a while, and most people lack some of the CLIs. */
const ABSENCE_LIFETIME_MS = 60_000;

export interface InstalledCli {
  machine: Machine;
  executable: Executable;
  version: string | null;
  env: Environment;
}

export function launchOf(
  { executable, env }: InstalledCli,
  cwd: string,
  args: string[],
  options?: SpawnOptions,
): Launch {
  return { file: executable.file, args: [...executable.args, ...args], env: { ...env, ...options?.env }, cwd };
}

export function bindCli(
  installed: InstalledCli,
  scope: MachineScope,
  cwd: string,
  watcher: ProtocolWatcher & { started?(agent: AgentProcess): void },
): Cli {
  return {
    path: installed.executable.path,
    version: installed.version,
    env: installed.env,
    home: installed.machine.home,
    machine: installed.machine,
    spawn(args, options) {
      const agent = startAgentProcess(scope, launchOf(installed, cwd, args, options), watcher);
      watcher.started?.(agent);
      return agent;
    },
    exec: async (args, options) => scope.exec(launchOf(installed, cwd, args, options)),
  };
}

/** Why this version will not be started, or `null`. */
export function versionProblem(provider: Provider, { version, machine }: InstalledCli): string | null {
  if (!provider.minVersion || !version || !lt(version, provider.minVersion)) return null;
  return `${provider.label} ${version}${onMachine(machine)} is too old: Belay needs ${provider.minVersion} or later. ${provider.installHint}`;
}

/** What a provider's processes get. A caller's variables describe this computer, so none goes to a target. */
export function environmentOf(
  provider: Provider,
  settings: Settings,
  { env, target, platform }: Machine,
  callerVariables: Environment,
): Environment {
  const base = target ? env : withCallerVariables(env, callerVariables, platform);
  return childEnvironment(base, [...provider.passEnv, ...settings.passEnv], provider.dropEnv);
}

/** Where the user says that the CLI is, and where they say so. */
function overrideOf(
  { id, pathVariable }: Provider,
  settings: Settings,
  { target }: Machine,
  env: Environment,
): { path: string; source: string } | undefined {
  const path = (target ? targetNamed(settings.targets, target) : settings)?.providerPaths[id];
  if (path) return { path, source: `${target ? `targets.${target}.` : ''}providerPaths.${id} in Settings` };
  return pathVariable && env[pathVariable] ? { path: env[pathVariable], source: pathVariable } : undefined;
}

/** Starts nothing, and so does not see a CLI that only a shell's alias leads to. */
export async function seemsInstalled(
  provider: Provider,
  settings: Settings,
  machine: Machine,
  variables: Environment,
): Promise<boolean> {
  const env = environmentOf(provider, settings, machine, variables);
  if (overrideOf(provider, settings, machine, env)) return true;
  // One that is there but broken is listed, with its problem.
  return machine.findExecutable(provider.command, env).then(Boolean, () => true);
}

/** Finds CLIs and remembers their versions, since asking costs a process. */
export class CliFinder {
  readonly #versions = new ProviderCache<string>();
  readonly #shellFinds = new ProviderCache<Executable | null>();
  readonly #findThroughShell: (command: string) => Promise<Executable | null>;

  constructor(findThroughShell: (command: string) => Promise<Executable | null>) {
    this.#findThroughShell = findThroughShell;
  }

  forget(providerId: string, target: string | undefined): void {
    this.#versions.forget(providerKey(providerId, target));
    this.#shellFinds.forget(providerKey(providerId, target));
  }

  /** Throws, with the remedy, if the CLI is absent or does not run. */
  async find(provider: Provider, settings: Settings, machine: Machine, variables: Environment): Promise<InstalledCli> {
    const { target } = machine;
    const env = environmentOf(provider, settings, machine, variables);
    const override = overrideOf(provider, settings, machine, env);
    const command = underHome(override?.path ?? provider.command, machine.home);
    const executable =
      (await machine.findExecutable(command, env)) ??
      (target ? null : await this.#askShell(provider, command, machine));
    if (!executable) {
      throw new FailureError(
        'unsupported',
        override
          ? `${provider.label} is not at ${override.path}${onMachine(machine)}, or that is not executable. Correct ${override.source}.`
          : `${provider.label} is not installed${onMachine(machine)}: "${provider.command}" was not found. ${provider.installHint}`,
      );
    }
    if (executable.searchPath) env.PATH = searchPath(env, executable.searchPath, machine.platform);
    const unversioned = { machine, executable, version: null, env };
    return provider.minVersion
      ? { ...unversioned, version: await this.#versionOf(provider, unversioned) }
      : unversioned;
  }

  async #askShell({ id }: Provider, command: string, { files }: Machine): Promise<Executable | null> {
    const ask = (): Promise<Executable | null> =>
      this.#shellFinds.get(
        id,
        command,
        () => this.#findThroughShell(command),
        (found) => (found ? VERSION_LIFETIME_MS : ABSENCE_LIFETIME_MS),
      );
    const found = await ask();
    if (!found || (await files.kindOf(found.path))) return found;
    this.#shellFinds.forget(id);
    return ask();
  }

  async #versionOf(provider: Provider, installed: InstalledCli): Promise<string> {
    const { machine, executable } = installed;
    const stamp = `${executable.path} ${await machine.files.stampOf(executable.path)}`;
    const key = providerKey(provider.id, machine.target);
    return this.#versions.get(
      key,
      stamp,
      () => this.#askVersion(provider, installed),
      () => VERSION_LIFETIME_MS,
    );
  }

  async #askVersion({ label, installHint }: Provider, installed: InstalledCli): Promise<string> {
    const { machine } = installed;
    const scope = machine.openScope();
    const asked = scope.exec(launchOf(installed, machine.home, ['--version']));
    const late = { code: null, stdout: '', stderr: 'no answer in a minute' };
    const { code, stdout, stderr } = await withDeadline(asked, VERSION_DEADLINE_MS, () => late);
    await scope.kill();
    const version = code === 0 ? coerce(/\d+\.\d+\.\d+/.exec(stdout)?.[0])?.version : undefined;
    if (version) return version;
    const said = oneLine(stderr || stdout, 300) || 'nothing';
    throw new Error(
      `${label} at ${installed.executable.path}${onMachine(machine)} did not tell its version; it said: ${said}. ${installHint}`,
    );
  }
}
