import { createBirpc } from 'birpc';
import { FailureError, messageOf } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import type { Machine, MachineScope } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { startAgentProcess } from '../../machines/process/agent-process.ts';
import { childEnvironment } from '../../machines/process/environment.ts';
import { type Boundary, proofCommand, provesConfinement } from './boundary.ts';
import type { BrokerCalls, BrokerQuestions } from './broker-api.ts';
import { brokerOn } from './broker-program.ts';

/** Belay's own sandbox, for CLIs that have none and for the commands that Belay runs on an agent's files. */
export interface Sandbox {
  /** A script that takes shell text as its one argument, and runs it confined in the current folder. */
  launcher: string;
  /** Call this before each command. It sets the boundary, and lets a host that was denied be asked for again. */
  confine(boundary: Boundary): Promise<void>;
  close(): void;
}

export interface SandboxPlan {
  machine: Machine;
  scope: MachineScope;
  boundary: Boundary;
  /** The name or path of the shell that runs the text. */
  shell: string;
  /** Decides about a host that the boundary does not list. */
  askForHost(host: string): Promise<boolean>;
}

/** Why Belay's own sandbox cannot exist on this kind of machine, or `null`. Only opening it shows that it does. */
export function whyNoSandbox({ platform }: Pick<Machine, 'platform'>): string | null {
  return platform === 'win32' ? "Belay's sandbox does not work on Windows. It does when Belay runs in WSL." : null;
}

/** The failure of a run whose sandbox does not hold, with the remedy. `cause` is what the sandbox itself said. */
export function noSandbox(cause: string, platform: NodeJS.Platform, target?: string): FailureError {
  const remedy =
    platform === 'linux'
      ? ' On Linux it needs the packages bubblewrap and socat, and user namespaces. Where AppArmor restricts those, as on Ubuntu 24.04, "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0" allows them for all programs until a restart.'
      : '';
  const said = oneLine(cause, 300).replace(/\.$/, '');
  const where = target ? `on ${target}` : 'here';
  return new FailureError(
    'unsupported',
    `The sandbox does not work ${where}: ${said}.${remedy} Or use approvals "ask".`,
  );
}

/** Resolves once a write that must fail has failed. It ends with `scope`. */
export async function openSandbox({ machine, scope, boundary, shell, askForHost }: SandboxPlan): Promise<Sandbox> {
  const absent = whyNoSandbox(machine);
  if (absent) throw new FailureError('unsupported', `${absent} Use approvals "ask".`);
  const refusal = (cause: string): FailureError => noSandbox(cause, machine.platform, machine.target);
  const { visible, ...program } = await brokerOn(machine, scope, boundary.project).catch((error: unknown) => {
    throw error instanceof FailureError ? error : refusal(messageOf(error));
  });
  const launcher = await scope.writeScratchFile(`sandbox/${crypto.randomUUID()}`, '#!/bin/sh\nexit 126\n');
  const env = childEnvironment(machine.env, []);
  const cwd = pathStyle(launcher).dirname(launcher);
  const child = startAgentProcess(scope, { ...program, cwd }, { broken: () => child.kill('SIGTERM'), noise: () => {} });

  let listed = boundary.hosts;
  // The proxy asks at every connection, and a package manager opens dozens at once.
  const answers = new Map<string, Promise<boolean>>();
  const denied = new Set<string>();
  const mayReach = async (host: string): Promise<boolean> => {
    if (listed.includes(host)) return true;
    const answer = answers.get(host) ?? askForHost(host);
    answers.set(host, answer);
    if (await answer) return true;
    denied.add(host);
    return false;
  };
  const broker = createBirpc<BrokerCalls, BrokerQuestions>(
    { mayReach },
    { post: (message) => child.send(message), on: (receive) => child.onMessage(receive), timeout: -1 },
  );
  // A lost connection says nothing of the sandbox, and must not lead to an offer to go on without one.
  const gone = Promise.race([
    scope.lost.then(({ kind, message }) => new FailureError(kind, message)),
    child.exited.then(({ stderr }) => `its process ended. ${stderr}`),
  ]);

  const confine = async (next: Boundary): Promise<void> => {
    listed = next.hosts;
    for (const host of denied) answers.delete(host);
    denied.clear();
    const order = { path: launcher, shell, boundary: { ...next, visible: [...next.visible, ...visible] } };
    const problem = await Promise.race([gone, broker.writeLauncher(order)]);
    if (problem !== null) throw typeof problem === 'string' ? refusal(problem) : problem;
  };
  const close = (): void => void child.stdin.end();
  try {
    await confine(boundary);
    const { stdout, stderr } = await scope.exec({ file: launcher, args: [proofCommand(boundary)], env, cwd });
    if (!provesConfinement(stdout)) throw refusal(stderr || 'it did not stop a write');
  } catch (error) {
    close();
    throw error;
  }
  return { launcher, confine, close };
}
