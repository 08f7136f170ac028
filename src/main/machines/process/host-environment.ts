import { posix, win32 } from 'node:path';
import { homeOf } from '../paths/home.ts';
import { BACKGROUND_VARIABLE, copyEnvironment, type Environment, sessionVariables } from './environment.ts';
import { askLoginShell } from './login-shell.ts';
import type { Supervisor } from './supervisor.ts';
import { accountVariables } from './windows/account-variables.ts';

/** What a login starts with, before the shell's own files are read. */
const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';
const DOCK_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';
/** A caller cannot move these: Belay reads the CLI's settings from the same home as the CLI does. */
const OF_THE_HOST = ['HOME', 'USERPROFILE', 'BELAY_HOME'];

/** The user's variables as a new terminal would have them, with those of the place where a person started the host. */
export async function hostEnvironment(
  env: Environment,
  supervisor: Pick<Supervisor, 'openScope'>,
  platform: NodeJS.Platform = process.platform,
  ofWindowsAccount: () => Environment = accountVariables,
): Promise<Environment> {
  if (env[BACKGROUND_VARIABLE] !== undefined) {
    // Whoever needed it first may be in a project with its own key and virtualenv, which no other project should get.
    const session = sessionVariables(env);
    const own =
      platform === 'win32'
        ? { ...ofWindowsAccount(), ...session }
        : { ...session, ...(await askLoginShell({ ...session, PATH: SYSTEM_PATH }, supervisor)).variables };
    return { ...own, PATH: searchPath(own, platform === 'win32' ? '' : SYSTEM_PATH, platform) };
  }
  // From the Dock or a menu, no shell has read its start-up files.
  const needsLogin = platform !== 'win32' && env.TERM === undefined;
  const login = needsLogin ? (await askLoginShell(env, supervisor)).variables : {};
  // The login shell's order, or the system's old Git and Python would come before the user's own.
  const PATH = searchPath({ ...env, PATH: login.PATH ?? '' }, env.PATH ?? '', platform);
  return { ...login, ...env, PATH };
}

/** A caller's variables over the host's. The host's `PATH` follows the caller's, which is short in an IDE from the Dock. */
export function withCallerVariables(host: Environment, caller: Environment, platform: NodeJS.Platform): Environment {
  const given = Object.entries(copyEnvironment(caller, platform)).filter(([name]) => !OF_THE_HOST.includes(name));
  const merged = { ...host, ...Object.fromEntries(given) };
  // What the Dock gives an IDE says nothing of the order that the user wants.
  const isFromDock = platform === 'darwin' && merged.PATH === DOCK_PATH;
  return { ...merged, PATH: searchPath(isFromDock ? host : merged, host.PATH ?? '', platform) };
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
