import { randomUUID } from 'node:crypto';
import { homeOf } from '../paths/home.ts';
import { type Environment, parseEnvironment } from './environment.ts';
import type { ExecResult, Launch } from './scope.ts';
import type { Supervisor } from './supervisor.ts';

export const LOGIN_SHELL_DEADLINE_MS = 10_000;

/** For a shell to read all its start-up files and then run a command. */
export function loginFlags(shell: string): string[] {
  return /csh$/.test(shell) ? ['-ic'] : ['-i', '-l', '-c'];
}

export function shellOf(env: Environment, platform: NodeJS.Platform = process.platform): string {
  return env.SHELL || (platform === 'darwin' ? '/bin/zsh' : '/bin/sh');
}

/** Runs `script` as a new terminal would, and gives the variables that it leaves: none if the shell fails or hangs. */
export async function askLoginShell(
  env: Environment,
  supervisor: Pick<Supervisor, 'openScope'>,
  script = ':',
): Promise<{ variables: Environment; stderr: string }> {
  const file = shellOf(env);
  // Start-up files may print anything, so the output is fenced.
  const fence = randomUUID();
  const args = [...loginFlags(file), `${script}; printf ${fence}; /usr/bin/env -0; printf ${fence}`];
  const { stdout, stderr } = await execBriefly({ file, args, env, cwd: homeOf(env) }, supervisor);
  return { variables: parseEnvironment(stdout.split(fence)[1] ?? ''), stderr };
}

async function execBriefly(launch: Launch, supervisor: Pick<Supervisor, 'openScope'>): Promise<ExecResult> {
  const scope = supervisor.openScope();
  const deadline = setTimeout(() => scope.kill(), LOGIN_SHELL_DEADLINE_MS);
  // Unmarked: what start-up files leave running, such as ssh-agent, may be named in the variables that they set.
  const result = await scope.exec(launch, { marked: false });
  clearTimeout(deadline);
  await scope.kill();
  return result;
}
