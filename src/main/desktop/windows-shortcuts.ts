import { win32 } from 'node:path';
import type { ShortcutDetails } from 'electron';

/** As in the installer's shortcut. Windows shows a notification only for an id that a shortcut bears. */
export const APP_ID = 'app.belay.desktop';
export const TOAST_ACTIVATOR = '{5F0B6C52-3E1D-4B7A-9C44-8A2D7E61B0F3}';
/** A shortcut cannot set `BELAY_HOME`. */
export const DATA_FOLDER_FLAG = '--data-folder=';

export interface Shortcut {
  path: string;
  details: ShortcutDetails;
}

export interface AppPlace {
  program: string;
  /** Set where `program` is bare Electron. */
  appRoot: string | undefined;
  /** `%APPDATA%`. */
  appData: string;
}

/** It starts the app itself, since the launcher is a batch file and would open a console. */
function shortcut({ program, appRoot, appData }: AppPlace, name: string, flags: string[]): Shortcut {
  const words = [...(appRoot ? [appRoot] : []), ...flags];
  return {
    path: win32.join(appData, 'Microsoft', 'Windows', 'Start Menu', 'Programs', `${name}.lnk`),
    details: { target: program, args: words.map((word) => `"${word.replace(/\\+$/, '$&$&')}"`).join(' ') },
  };
}

/** At the first notification Electron replaces one that lacks these ids, with one that passes no arguments. */
export function startMenuShortcut(place: AppPlace): Shortcut {
  const { path, details } = shortcut(place, 'Belay', []);
  return { path, details: { ...details, appUserModelId: APP_ID, toastActivatorClsid: TOAST_ACTIVATOR } };
}

export function loginShortcut(place: AppPlace, name: string, dataFolder: string): Shortcut {
  return shortcut(place, win32.join('Startup', name), [DATA_FOLDER_FLAG + dataFolder, '--tray']);
}
