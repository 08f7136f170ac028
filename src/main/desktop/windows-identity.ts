import { app, shell } from 'electron';
import { APP_ROOT } from '../installation.ts';
import { logger } from '../storage/logger.ts';
import { APP_ID, type AppPlace, startMenuShortcut, TOAST_ACTIVATOR } from './windows-shortcuts.ts';

export function appPlace(): AppPlace {
  const appRoot = app.isPackaged ? undefined : APP_ROOT;
  return { program: process.execPath, appRoot, appData: app.getPath('appData') };
}

/** Makes Windows know the app as Belay, in notifications, the taskbar and the Start menu. */
export function registerWithWindows(): void {
  app.setAppUserModelId(APP_ID);
  app.setToastActivatorCLSID(TOAST_ACTIVATOR);
  const { path, details } = startMenuShortcut(appPlace());
  if (!shell.writeShortcutLink(path, 'create', details)) logger.warn(`${path} could not be written.`);
}
