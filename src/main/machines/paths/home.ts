import { join, posix, resolve } from 'node:path';

// On the bridge's fast path: import nothing that Node has not already loaded.

export function homeOf(env: NodeJS.ProcessEnv): string {
  const home = process.platform === 'win32' ? env.USERPROFILE : (env.HOME ?? env.USERPROFILE);
  return home || process.getBuiltinModule('node:os').homedir();
}

/** Resolves a leading `~`. A target's home is a POSIX path even when Belay runs on Windows. */
export function underHome(path: string, home: string): string {
  return /^~(?:$|[/\\])/.test(path) ? (home.startsWith('/') ? posix.join : join)(home, path.slice(1)) : path;
}

/** Never from `XDG_*`, which some clients hide from the bridge. */
export function dataFolderOf(env: NodeJS.ProcessEnv): string {
  return resolve(underHome(env.BELAY_HOME || '~/.belay', homeOf(env)));
}

/** What IDEs are told to run. It stays put when the app moves, and each host points it at itself. */
export function launcherPath(dataFolder: string, platform: NodeJS.Platform = process.platform): string {
  return join(dataFolder, 'bin', platform === 'win32' ? 'belay.cmd' : 'belay');
}
