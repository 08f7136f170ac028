import { stat } from 'node:fs/promises';
import coerce from 'semver/functions/coerce.js';
import lt from 'semver/functions/lt.js';
import { FailureError } from '../../shared/failure.ts';
import type { Settings } from '../../shared/settings.ts';
import { oneLine } from '../../shared/text.ts';
import { withDeadline } from '../deadline.ts';
import { expandHome, homeOf } from '../host/paths.ts';
import { type ProtocolWatcher, startAgentProcess } from '../process/agent-process.ts';
import type { AgentProcess, Cli, Environment, SpawnOptions } from '../process/cli.ts';
import { childEnvironment } from '../process/environment.ts';
import { type Executable, findExecutable } from '../process/lookup.ts';
import type { Launch, ProcessScope } from '../process/scope.ts';
import type { Supervisor } from '../process/supervisor.ts';
import type { Provider } from './provider.ts';

const VERSION_DEADLINE_MS = 60_000;
/** A version manager's shim stays the same file when the CLI behind it changes. */
const VERSION_LIFETIME_MS = 30 * 60_000;

export interface InstalledCli {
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
  scope: ProcessScope,
  cwd: string,
  watcher: ProtocolWatcher & { started?(agent: AgentProcess): void },
): Cli {
  return {
    path: installed.executable.path,
    version: installed.version,
    env: installed.env,
    home: homeOf(installed.env),
    spawn(args, options) {
      const agent = startAgentProcess(scope, launchOf(installed, cwd, args, options), watcher);
      watcher.started?.(agent);
      return agent;
    },
    exec: async (args, options) => scope.exec(launchOf(installed, cwd, args, options)),
  };
}

/** Why this version will not be started, or `null`. */
export function versionProblem(provider: Provider, { version }: InstalledCli): string | null {
  if (!provider.minVersion || !version || !lt(version, provider.minVersion)) return null;
  return `${provider.label} ${version} is too old: Belay needs ${provider.minVersion} or later. ${provider.installHint}`;
}

/** Finds CLIs and remembers their versions, since asking costs a process. */
export class CliFinder {
  readonly #supervisor: Supervisor;
  readonly #versions = new Map<string, { stamp: string; expires: number; version: Promise<string> }>();

  constructor(supervisor: Supervisor) {
    this.#supervisor = supervisor;
  }

  forget(providerId: string): void {
    this.#versions.delete(providerId);
  }

  /** Throws, with the remedy, if the CLI is absent or does not run. */
  async find(provider: Provider, settings: Settings, base: Environment): Promise<InstalledCli> {
    const env = childEnvironment(base, [...provider.passEnv, ...settings.passEnv], provider.dropEnv);
    const override = settings.providerPaths[provider.id];
    const executable = await findExecutable(expandHome(override ?? provider.command, env), env);
    if (!executable) {
      throw new FailureError(
        'unsupported',
        override
          ? `${provider.label} is not at ${override}, or that is not executable. Correct providerPaths.${provider.id} in Settings.`
          : `${provider.label} is not installed: "${provider.command}" was not found. ${provider.installHint}`,
      );
    }
    const unversioned = { executable, version: null, env };
    return provider.minVersion
      ? { ...unversioned, version: await this.#versionOf(provider, unversioned) }
      : unversioned;
  }

  async #versionOf(provider: Provider, installed: InstalledCli): Promise<string> {
    const { ino, ctimeMs } = await stat(installed.executable.path);
    const stamp = `${installed.executable.path} ${ino} ${ctimeMs}`;
    const known = this.#versions.get(provider.id);
    if (known?.stamp === stamp && known.expires > Date.now()) return known.version;
    const version = this.#askVersion(provider, installed);
    this.#versions.set(provider.id, { stamp, expires: Date.now() + VERSION_LIFETIME_MS, version });
    version.catch(() => this.forget(provider.id));
    return version;
  }

  async #askVersion({ label, installHint }: Provider, installed: InstalledCli): Promise<string> {
    const scope = this.#supervisor.openScope();
    const asked = scope.exec(launchOf(installed, homeOf(installed.env), ['--version']));
    const late = { code: null, stdout: '', stderr: 'no answer in a minute' };
    const { code, stdout, stderr } = await withDeadline(asked, VERSION_DEADLINE_MS, () => late);
    await scope.kill();
    const version = code === 0 ? coerce(/\d+\.\d+\.\d+/.exec(stdout)?.[0])?.version : undefined;
    if (version) return version;
    const said = oneLine(stderr || stdout, 300) || 'nothing';
    throw new Error(
      `${label} at ${installed.executable.path} did not tell its version; it said: ${said}. ${installHint}`,
    );
  }
}
