import { isDeepStrictEqual } from 'node:util';
import { app, Menu, type MenuItemConstructorOptions, Tray } from 'electron';
import type { SessionBus } from '../../client/session-bus.ts';
import type { Overview } from '../host/notices/overview.ts';
import { resourcePath } from '../installation.ts';
import { type TrayView, trayView } from './tray-view.ts';

export class AppTray {
  /** On Linux a desktop may have no tray, or get one later. */
  isSeen = true;
  #tray: Tray;
  readonly #reveal: (runId?: number) => void;
  #shown: TrayView | undefined;
  #isQuitting = false;

  constructor(reveal: (runId?: number) => void) {
    this.#reveal = reveal;
    this.#tray = this.#create();
  }

  /** Electron looks for a tray only when an icon is made. */
  followPanel(bus: SessionBus): void {
    let looking = Promise.resolve();
    const look = (): void => {
      looking = looking.then(async () => {
        const wasSeen = this.isSeen;
        this.isSeen = await bus.hasTray();
        if (wasSeen || !this.isSeen) return;
        this.#tray.destroy();
        this.#tray = this.#create();
        this.#draw();
      });
    };
    bus.watchTray(look);
    look();
  }

  update(overview: Overview): void {
    const view = trayView(overview, process.platform);
    // Replacing the menu closes it under the user's pointer.
    if (isDeepStrictEqual(view, this.#shown)) return;
    this.#shown = view;
    app.setBadgeCount(overview.approvals.length);
    this.#draw();
  }

  /** Whether the app will quit once its agents are done. */
  showQuitting(isQuitting: boolean): void {
    this.#isQuitting = isQuitting;
    this.#drawMenu();
  }

  #create(): Tray {
    const tray = new Tray(resourcePath('icons', trayView({ approvals: [], runs: [] }, process.platform).icon));
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') tray.on('click', () => this.#reveal());
    return tray;
  }

  #draw(): void {
    if (!this.#shown) return;
    this.#tray.setImage(resourcePath('icons', this.#shown.icon));
    this.#tray.setToolTip(this.#shown.tooltip);
    if (process.platform === 'darwin') this.#tray.setTitle(this.#shown.title);
    this.#drawMenu();
  }

  #drawMenu(): void {
    this.#tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: 'Open Belay', click: () => this.#reveal() },
        ...(this.#shown?.sections ?? []).flatMap((rows): MenuItemConstructorOptions[] => [
          { type: 'separator' },
          ...rows.map(({ label, runId }) => ({
            label,
            enabled: runId !== undefined,
            click: () => this.#reveal(runId),
          })),
        ]),
        { type: 'separator' },
        { label: this.#isQuitting ? 'Quitting when the agents are done…' : 'Quit Belay', click: () => app.quit() },
      ]),
    );
  }
}
