import { posix, win32 } from 'node:path';
import { homeOf } from '../paths/home.ts';
import { BACKGROUND_VARIABLE, copyEnvironment, type Environment, sessionVariables } from './environment.ts';
import { askLoginShell, execBriefly } from './login-shell.ts';
import type { Supervisor } from './supervisor.ts';

/** What a login starts with, before the shell's own files are read. */
const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';
/** Prints the variables that Windows gives a new session: the machine's, then the user's. */
const WINDOWS_QUERY = `[Console]::OutputEncoding = [Text.Encoding]::UTF8
ConvertTo-Json @([Environment]::GetEnvironmentVariables('Machine'), [Environment]::GetEnvironmentVariables('User'))`;
/** A caller cannot move these: Belay reads the CLI's settings from the same home as the CLI does. */
const OF_THE_HOST = ['HOME', 'USERPROFILE', 'BELAY_HOME'];

/** The user's variables as a new terminal would have them, with those of the place where a person started the host. */
export async function hostEnvironment(
  env: Environment,
  supervisor: Pick<Supervisor, 'openScope'>,
  platform: NodeJS.Platform = process.platform,
): Promise<Environment> {
  if (env[BACKGROUND_VARIABLE] !== undefined) {
    // Whoever needed it first may be in a project with its own key and virtualenv, which no other project should get.
    const session = sessionVariables(env);
    const own =
      platform === 'win32'
        ? { ...(await windowsVariables(env, supervisor)), ...session }
        : { ...session, ...(await askLoginShell({ ...session, PATH: SYSTEM_PATH }, supervisor)).variables };
    return { ...own, PATH: searchPath(own, platform === 'win32' ? '' : SYSTEM_PATH, platform) };
  }
  // From the Dock or a menu, no shell has read its start-up files.
  const needsLogin = platform !== 'win32' && env.TERM === undefined;
  const login = needsLogin ? (await askLoginShell(env, supervisor)).variables : {};
  return { ...login, ...env, PATH: searchPath(env, login.PATH ?? '', platform) };
}

async function windowsVariables(env: Environment, supervisor: Pick<Supervisor, 'openScope'>): Promise<Environment> {
  const args = ['-NoProfile', '-EncodedCommand', Buffer.from(WINDOWS_QUERY, 'utf16le').toString('base64')];
  const { stdout } = await execBriefly({ file: 'powershell.exe', args, env, cwd: homeOf(env) }, supervisor);
  try {
    const [machine, user] = (JSON.parse(stdout.trim()) as Environment[]).map((each) => copyEnvironment(each, 'win32'));
    return { ...machine, ...user, PATH: `${machine?.PATH ?? ''};${user?.PATH ?? ''}` };
  } catch {
    // PowerShell may be forbidden, and without a PATH not even Git is found.
    return { PATH: env.PATH ?? '' };
  }
}

/** A caller's variables over the host's. The host's `PATH` follows the caller's, which is short in an IDE from the Dock. */
export function withCallerVariables(host: Environment, caller: Environment, platform: NodeJS.Platform): Environment {
  const given = Object.entries(copyEnvironment(caller, platform)).filter(([name]) => !OF_THE_HOST.includes(name));
  const merged = { ...host, ...Object.fromEntries(given) };
  return { ...merged, PATH: searchPath(merged, host.PATH ?? '', platform) };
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
