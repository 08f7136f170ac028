import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { promisify } from 'node:util';
import type { AdapterExecutionContext } from '@paperclipai/adapter-utils';
import type { AdapterSandboxExecutionTarget } from '@paperclipai/adapter-utils/execution-target';
import { isLeaseName, membersOf, type SshTarget, type Targets, targetNamed } from '../shared/target.ts';
import type { Config } from './config.ts';
import type { Heartbeat } from './heartbeat.ts';

const SSH_DEADLINE_MS = 10_000;

/** Where a run works. Without `cwd`, neither Paperclip nor the configuration names a folder. */
export interface Place {
  cwd?: string;
  target?: string;
  sandbox?: SandboxPlace;
}

export interface SandboxPlace {
  /** The target's name in Belay. */
  name: string;
  cwd: string;
  /** The folder of this computer that is copied there and back. Absent if the sandbox holds the only copy. */
  workspace?: string;
  target: AdapterSandboxExecutionTarget;
  runner: NonNullable<AdapterSandboxExecutionTarget['runner']>;
}

interface SshPlace {
  host: string;
  username: string;
  port: number;
  remoteCwd: string;
}

type ExecutionTarget = AdapterExecutionContext['executionTarget'];
type Surroundings = Pick<Heartbeat, 'paperclipEnvironment' | 'paperclipWorkspace'>;

export async function placeOf(
  config: Config,
  executionTarget: ExecutionTarget,
  { paperclipEnvironment, paperclipWorkspace: workspace }: Surroundings,
  targets: Targets,
): Promise<Place> {
  if (executionTarget?.kind === 'remote' && executionTarget.transport === 'sandbox') {
    const sandbox = sandboxPlaceOf(executionTarget, config, await localFolder(config, workspace));
    return { cwd: sandbox.cwd, target: sandbox.name, sandbox };
  }
  const ssh = sshPlaceOf(executionTarget, paperclipEnvironment);
  if (ssh) return { cwd: ssh.remoteCwd, target: await targetFor(ssh, config.target, targets) };
  // Paperclip's workspace is a folder of this computer, and means nothing on a target.
  if (config.target) {
    if (Object.hasOwn(targets, config.target)) return { cwd: config.cwd, target: config.target };
    throw new Error(`Belay has no target "${config.target}". Add it in Belay's Settings, or correct "target".`);
  }
  return { cwd: await localFolder(config, workspace) };
}

async function localFolder(config: Config, workspace: Surroundings['paperclipWorkspace']): Promise<string | undefined> {
  const cwd = workspace?.source === 'agent_home' ? (config.cwd ?? workspace.cwd) : (workspace?.cwd ?? config.cwd);
  // The host explains a path that is relative or missing.
  return cwd && isAbsolute(cwd) ? realpath(cwd).catch(() => cwd) : cwd;
}

function sandboxPlaceOf(target: AdapterSandboxExecutionTarget, config: Config, folder?: string): SandboxPlace {
  const { runner, providerKey, environmentId, leaseId, sandboxLeaseAcquisition, workspaceRealization } = target;
  if (!runner) throw new Error('Paperclip gave no way to run commands in its "sandbox" environment.');
  if (config.target) {
    throw new Error(`This agent's environment is a sandbox, and its target is "${config.target}". Remove one of them.`);
  }
  const isInPlace = workspaceRealization?.mode === 'in_place';
  const [cwd, workspace] = isInPlace ? [workspaceRealization.authoritativeRoot] : [target.remoteCwd, folder];
  // A conversation resumes under the same name only. A sandbox that is used again has a new lease, and the same id.
  const identity = [providerKey, environmentId, sandboxLeaseAcquisition?.providerLeaseId ?? leaseId, cwd, workspace];
  const digest = createHash('sha256').update(JSON.stringify(identity)).digest('hex');
  return { name: `paperclip-${digest.slice(0, 12)}`, cwd, workspace, target, runner };
}

/** The targets on which a run may start, a pool being several. `undefined` is this computer. */
export function machinesOf({ target }: Place, targets: Targets): (string | undefined)[] {
  return target === undefined || isLeaseName(target) ? [target] : membersOf(targets, target);
}

/** Paperclip leaves `executionTarget` out for adapters that it does not know, even when the environment is remote. */
function sshPlaceOf(given: ExecutionTarget, environment: Surroundings['paperclipEnvironment']): SshPlace | null {
  if (given?.kind === 'remote' && given.transport === 'ssh') return { ...given.spec, remoteCwd: given.remoteCwd };
  const { driver = 'local', host, username, port, remoteCwd } = environment ?? {};
  const kind = given?.kind === 'remote' ? given.transport : (given?.kind ?? driver);
  if (kind === 'local') return null;
  if (kind === 'ssh' && host && username && port && remoteCwd) return { host, username, port, remoteCwd };
  if (kind === 'sandbox') {
    throw new Error(
      'Paperclip opens its "sandbox" environment only to its built-in adapter types. Start Paperclip with BELAY_PAPERCLIP_TYPE=pi_local, and give the agent that type.',
    );
  }
  throw new Error(
    `Belay cannot run in Paperclip's "${kind}" environment. Give the agent a local environment, and set its "target" to one in Belay's Settings.`,
  );
}

/** Only a person defines a target, since one is a command that Belay runs. */
async function targetFor(wanted: SshPlace, configured: string | undefined, targets: Targets): Promise<string> {
  for (const name of configured ? [configured] : Object.keys(targets)) {
    const target = targetNamed(targets, name);
    if (target && 'ssh' in target && (await reaches(target, wanted))) return name;
  }
  const destination = `${wanted.username}@${wanted.host}`;
  const entry = JSON.stringify({ ssh: destination, args: ['-p', String(wanted.port)] });
  const lack = configured ? `the agent's target "${configured}" is not that` : 'Belay has no target for it';
  throw new Error(
    `Paperclip's environment is ${destination}, port ${wanted.port}, and ${lack}. Add this to "targets" in Belay's Settings: "${configured ?? 'paperclip'}": ${entry}`,
  );
}

/** `ssh -G` connects to nothing, and accounts for aliases, arguments and the user's configuration. */
async function reaches({ ssh, args }: SshTarget, { host, username, port }: SshPlace): Promise<boolean> {
  const { stdout } = await promisify(execFile)('ssh', ['-G', ...args, ssh], {
    timeout: SSH_DEADLINE_MS,
    windowsHide: true,
  });
  const lines = stdout.split(/\r?\n/);
  return [`hostname ${host.toLowerCase()}`, `user ${username}`, `port ${port}`].every((line) => lines.includes(line));
}
