import { join } from 'node:path';
import { app, BrowserWindow, dialog, nativeTheme, screen } from 'electron';
import type { CommandId } from '../../shared/commands.ts';
import { APP_ROOT, resourcePath } from '../installation.ts';
import { logger } from '../storage/logger.ts';
import { showTextMenu } from './app-menu.ts';
import { loadGeometry, saveGeometry } from './bounds.ts';
import { isOurPage, PAGE_URL } from './page.ts';

/** A page that crashes more often than this is not reloaded unasked. */
const CRASH_LIMIT = { count: 3, withinMs: 30_000 };

/** The one window. It exists only while it is open: all that it shows comes from the host. */
export class MainWindow {
  current: BrowserWindow | undefined;
  readonly #geometryFile: string;

  constructor(profileFolder: string) {
    this.#geometryFile = join(profileFolder, 'window.json');
    // The app exits without closing its window first.
    app.on('quit', () => this.#remember());
  }

  /** A window behind the user's editor is as good as hidden. */
  isInFront(): boolean {
    return this.current?.isFocused() ?? false;
  }

  show(): void {
    this.current ??= this.#open();
    if (this.current.isMinimized()) this.current.restore();
    this.current.show();
    app.focus({ steal: true });
  }

  /** Asks for attention without taking the keyboard. */
  beckon(): void {
    this.current ??= this.#open();
    if (!this.current.isVisible()) this.current.showInactive();
    this.current.flashFrame(true);
  }

  /** On macOS the menu is there also while the window is closed. */
  run(command: CommandId): void {
    this.show();
    const page = this.current?.webContents;
    const send = (): void => page?.send('belay:command', command);
    if (page?.isLoading()) page.once('did-stop-loading', send);
    else send();
  }

  /** On macOS a dialog with no window to hang from would stop the host until it is answered. */
  ask(question: Electron.MessageBoxOptions): Promise<Electron.MessageBoxReturnValue> {
    if (process.platform === 'darwin') this.show();
    return this.current?.isVisible() ? dialog.showMessageBox(this.current, question) : dialog.showMessageBox(question);
  }

  #remember(): void {
    const window = this.current;
    if (window) saveGeometry(this.#geometryFile, { bounds: window.getNormalBounds(), maximized: window.isMaximized() });
  }

  #open(): BrowserWindow {
    const screens = screen.getAllDisplays().map((display) => display.bounds);
    const geometry = loadGeometry(this.#geometryFile, screens);
    const room = screen.getPrimaryDisplay().workAreaSize;
    const window = new BrowserWindow({
      ...(geometry?.bounds ?? { width: Math.min(1440, room.width), height: Math.min(900, room.height) }),
      minWidth: 720,
      minHeight: 480,
      show: false,
      title: 'Belay',
      icon: resourcePath('icons', 'app.png'),
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e1013' : '#f4f5f7',
      autoHideMenuBar: true,
      webPreferences: {
        preload: join(APP_ROOT, 'out', 'preload', 'index.cjs'),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: false,
      },
    });
    if (geometry?.maximized) window.maximize();
    window.on('close', () => this.#remember());
    window.on('closed', () => {
      this.current = undefined;
    });

    const page = window.webContents;
    page.setWindowOpenHandler(() => ({ action: 'deny' }));
    page.on('will-frame-navigate', (event) => {
      if (!event.isMainFrame || !isOurPage(event.url)) event.preventDefault();
    });
    page.on('context-menu', (_event, click) => showTextMenu(window, click));
    reloadAfterCrashes(window);
    load(window);
    return window;
  }
}

function load(window: BrowserWindow): void {
  window.loadURL(PAGE_URL).catch((error: Error) => {
    // Closing a window that is still loading also ends here.
    setImmediate(() => window.isDestroyed() || logger.error({ err: error }, 'The window did not load.'));
  });
}

function reloadAfterCrashes(window: BrowserWindow): void {
  let crashes: number[] = [];
  window.webContents.on('render-process-gone', async (_event, { reason }) => {
    logger.warn(`The window's page has gone: ${reason}.`);
    crashes = [...crashes.filter((at) => at > Date.now() - CRASH_LIMIT.withinMs), Date.now()];
    if (crashes.length > CRASH_LIMIT.count) {
      const { response } = await dialog.showMessageBox(window, {
        type: 'error',
        message: 'The window keeps crashing',
        detail: `The reason given is "${reason}". Your agents are still running.`,
        buttons: ['Reload', 'Close window'],
        cancelId: 1,
      });
      if (response === 1) return window.destroy();
    }
    // Chromium is still tearing the old process down while this event runs.
    setImmediate(() => window.isDestroyed() || load(window));
  });
}
