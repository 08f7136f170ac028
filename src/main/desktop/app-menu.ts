import { type BrowserWindow, type ContextMenuParams, Menu } from 'electron';

export function installAppMenu(): void {
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      process.platform === 'darwin'
        ? { role: 'appMenu' }
        : { label: '&File', submenu: [{ role: 'quit', accelerator: 'Ctrl+Q' }] },
      ...(process.platform === 'darwin' ? [{ role: 'fileMenu' } as const] : []),
      { role: 'editMenu' },
      { role: 'viewMenu' },
      { role: 'windowMenu' },
    ]),
  );
}

/** Electron has no context menu of its own, not even in a text box. */
export function showTextMenu(window: BrowserWindow, { isEditable, selectionText }: ContextMenuParams): void {
  if (!isEditable && !selectionText) return;
  const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
  Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
}
