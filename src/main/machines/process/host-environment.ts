import { randomUUID } from 'node:crypto';
import { posix, win32 } from 'node:path';
import { homeOf } from '../paths/home.ts';
import type { Environment } from './cli.ts';
import { parseEnvironment } from './environment.ts';
import type { Supervisor } from './supervisor.ts';

/** Set by the command line on a host that it starts in the background, whose client may have hidden variables. */
export const BACKGROUND_VARIABLE = 'BELAY_BACKGROUND';

export const LOGIN_SHELL_DEADLINE_MS = 10_000;

/** The user's variables as a terminal would have them, also after a launch from the Dock, a menu or an IDE. */
export async function hostEnvironment(
  env: Environment,
  supervisor: Supervisor,
  platform: NodeJS.Platform = process.platform,
): Promise<Environment> {
  const fromTerminal = env.TERM !== undefined && env[BACKGROUND_VARIABLE] === undefined;
  const login = platform === 'win32' || fromTerminal ? {} : await loginShellEnvironment(env, supervisor, platform);
  return { ...login, ...env, PATH: searchPath(env, login.PATH ?? '', platform) };
}

async function loginShellEnvironment(
  env: Environment,
  supervisor: Supervisor,
  platform: NodeJS.Platform,
): Promise<Environment> {
  const shell = env.SHELL ?? (platform === 'darwin' ? '/bin/zsh' : '/bin/sh');
  // Start-up files may print anything, so the output is fenced.
  const fence = randomUUID();
  const scope = supervisor.openScope();
  const deadline = setTimeout(() => scope.kill(), LOGIN_SHELL_DEADLINE_MS);
  const script = `printf ${fence}; /usr/bin/env -0; printf ${fence}`;
  // Unmarked: what start-up files leave running, such as ssh-agent, may be named in these very variables.
  const launch = { file: shell, args: [...loginFlags(shell), script], env, cwd: homeOf(env) };
  const { stdout } = await scope.exec(launch, { marked: false });
  clearTimeout(deadline);
  await scope.kill();
  return parseEnvironment(stdout.split(fence)[1] ?? '');
}

/** For a shell to read all its start-up files and then run a command. */
export function loginFlags(shell: string): string[] {
  return /csh$/.test(shell) ? ['-ic'] : ['-i', '-l', '-c'];
}

/** Relative entries are dropped: they would let a project supply its own `codex`. */
export function searchPath(env: Environment, loginPath: string, platform: NodeJS.Platform, home = homeOf(env)): string {
  const path = platform === 'win32' ? win32 : posix;
  const usual =
    platform === 'win32'
      ? [
          path.join(env.APPDATA ?? '', 'npm'),
          path.join(env.LOCALAPPDATA ?? '', 'agy', 'bin'),
          path.join(home, '.local', 'bin'),
          path.join(home, 'scoop', 'shims'),
        ]
      : [
          ...['.local/bin', '.npm-global/bin', '.opencode/bin', '.bun/bin', '.volta/bin'].map((folder) =>
            path.join(home, folder),
          ),
          ...(platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : []),
        ];
  const folders = [...(env.PATH ?? '').split(path.delimiter), ...loginPath.split(path.delimiter), ...usual];
  return [...new Set(folders.filter((folder) => path.isAbsolute(folder)))].join(path.delimiter);
}
