import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';

/** Where one user's programs keep their settings. */
export interface UserFolders {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
  /** `$XDG_CONFIG_HOME` or `~/.config`, which some clients use on every platform. */
  xdgConfig: string;
  /** The platform's own folder for the settings of desktop apps. */
  appConfig: string;
  join(...parts: string[]): string;
  exists(path: string): boolean;
}

export function userFoldersOf(
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform,
  exists: UserFolders['exists'],
): UserFolders {
  const { join } = platform === 'win32' ? win32 : posix;
  const home = (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
  const xdgConfig = env.XDG_CONFIG_HOME || join(home, '.config');
  const native: Partial<Record<NodeJS.Platform, string>> = {
    win32: env.APPDATA || join(home, 'AppData', 'Roaming'),
    darwin: join(home, 'Library', 'Application Support'),
  };
  return { platform, env, home, xdgConfig, appConfig: native[platform] ?? xdgConfig, join, exists };
}
