import { type Failure, FailureError } from '../../../shared/failure.ts';
import type { CommandTarget, SshTarget, Target } from '../../../shared/target.ts';
import { oneLine } from '../../../shared/text.ts';
import { homeOf, underHome } from '../paths/home.ts';
import type { Environment } from '../process/cli.ts';
import { childEnvironment } from '../process/environment.ts';
import { findExecutable } from '../process/lookup.ts';
import type { Launch, ProcessScope } from '../process/scope.ts';
import { shellQuote } from '../process/shell-quote.ts';

/** `link` is the first, which lasts and whose connection the others share. */
export type Purpose = 'link' | 'pipe' | 'terminal';

/** How to start `sh -c SCRIPT` on a target. A script is one line without `'`, `\` or `!`, which any login shell takes. */
export type Route = (script: string, purpose: Purpose) => Launch;

/** Starts what a route gives, and so carries a far program's input and output. */
export type Carrier = Pick<ProcessScope, 'spawn' | 'takeStock' | 'kill'>;

export interface RouteContext {
  env: Environment;
  /** Where a shared connection's socket goes. */
  scratchFolder: string;
  linkId: string;
}

/** For the program on this computer. They tell it where and who to connect as. */
const CLIENT_VARIABLES = ['DOCKER_*', 'CONTAINER_*', 'CONTAINERS_*', 'KUBECONFIG', 'KRB5CCNAME', 'KRB5_CONFIG'];

/** `ssh` keeps the first value that it is given, so these outrank the target's arguments and the user's configuration. */
const SSH_OPTIONS = [
  ...['BatchMode=yes', 'LogLevel=ERROR', 'ConnectTimeout=15', 'ServerAliveInterval=5', 'ServerAliveCountMax=5'],
  ...['ClearAllForwardings=yes', 'PermitLocalCommand=no', 'RemoteCommand=none', 'ControlPersist=no'],
];

export async function findRoute(name: string, target: Target, context: RouteContext): Promise<Route> {
  const env = childEnvironment(context.env, [...CLIENT_VARIABLES, ...target.passEnv]);
  async function locate([program = '', ...args]: string[], remedy: string): Promise<Pick<Launch, 'file' | 'args'>> {
    const found = await findExecutable(underHome(program, homeOf(env)), env);
    if (found) return { file: found.file, args: [...found.args, ...args] };
    throw new FailureError('unsupported', `Target ${name} needs "${program}", which this computer lacks. ${remedy}`);
  }

  if ('ssh' in target) {
    const { file } = await locate(['ssh'], 'Install the OpenSSH client.');
    return (script, purpose) => ({
      file,
      args: sshArguments(target, context.linkId, purpose, process.platform).concat(`sh -c ${shellQuote(script)}`),
      // A jump host is reached by another `ssh`, which gets none of the options.
      env: { ...env, SSH_ASKPASS_REQUIRE: 'never' },
      cwd: context.scratchFolder,
    });
  }
  const remedy = `Install it, or correct targets.${name} in Settings.`;
  const piped = await locate(target.command, remedy);
  const terminal = target.terminalCommand ? await locate(target.terminalCommand, remedy) : piped;
  return (script, purpose) => {
    const { file, args } = purpose === 'terminal' ? terminal : piped;
    return { file, args: [...args, 'sh', '-c', script], env, cwd: homeOf(env) };
  };
}

export function sshArguments(
  { ssh, args }: Pick<SshTarget, 'ssh' | 'args'>,
  linkId: string,
  purpose: Purpose,
  platform: NodeJS.Platform,
): string[] {
  // Relative, because a socket's path may have only about 100 bytes. OpenSSH for Windows cannot share.
  const sharing =
    platform === 'win32'
      ? ['ControlPath=none']
      : [`ControlPath=ssh-${linkId}`, `ControlMaster=${purpose === 'link' ? 'yes' : 'no'}`];
  // Of flags the last wins. These forward no agent, display or Kerberos ticket, and give `~` no meaning.
  const flags = ['-a', '-x', '-k', '-e', 'none', purpose === 'terminal' ? '-tt' : '-T'];
  return [...[...SSH_OPTIONS, ...sharing].flatMap((option) => ['-o', option]), ...args, ...flags, '--', ssh];
}

/** Why a connection was never made, from what the program printed. */
export function connectFailure(name: string, target: SshTarget | CommandTarget, stderr: string): Failure {
  const said = oneLine(stderr.trim().split('\n').slice(-3).join(' '), 400) || 'it gave no answer';
  if (!('ssh' in target)) {
    const remedy = 'Check that it is running, and that its command runs "sh" with stdin attached.';
    return { kind: 'network', message: `Target ${name} did not start a shell (${said}). ${remedy}` };
  }
  const words = ['ssh', ...target.args, target.ssh].map((word) =>
    /^[\w@%+=:,./~-]+$/.test(word) ? word : shellQuote(word),
  );
  const byHand = `"${words.join(' ')}"`;
  if (/IDENTIFICATION HAS CHANGED|Host key for .* has changed|REVOKED HOST KEY/.test(stderr)) {
    const message = `The host key of target ${name} has changed, so Belay did not connect. Someone may be intercepting the connection. Ask the machine's owner, and run ${byHand} for the details.`;
    return { kind: 'other', message };
  }
  if (stderr.includes('Host key verification failed')) {
    const message = `The host key of target ${name} is not known yet. Run ${byHand} in a terminal once, check the fingerprint and accept it.`;
    return { kind: 'other', message };
  }
  if (/Permission denied \(|Too many authentication failures/.test(stderr)) {
    const message = `Target ${name} accepted none of your keys (${said}). Belay never asks for a password or passphrase: add a key to ssh-agent, and check that ${byHand} asks for nothing.`;
    return { kind: 'other', message };
  }
  return { kind: 'network', message: `Target ${name} cannot be reached (${said}). Check that ${byHand} works.` };
}
