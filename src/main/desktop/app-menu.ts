import { app, type BrowserWindow, type ContextMenuParams, Menu } from 'electron';
import type { CommandId } from '../../shared/commands.ts';
import { VERSION } from '../../shared/version.ts';
import { menuTemplate } from './menu-template.ts';

export function installAppMenu(run: (id: CommandId) => void): void {
  app.setAboutPanelOptions({ applicationName: 'Belay', applicationVersion: VERSION });
  Menu.setApplicationMenu(Menu.buildFromTemplate(menuTemplate(process.platform, run)));
}

/** Electron has no context menu of its own, not even in a text box. */
export function showTextMenu(window: BrowserWindow, { isEditable, selectionText }: ContextMenuParams): void {
  if (!isEditable && !selectionText) return;
  const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
  Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
}
