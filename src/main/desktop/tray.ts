import { isDeepStrictEqual } from 'node:util';
import { app, Menu, type MenuItemConstructorOptions, Tray } from 'electron';
import type { Overview } from '../host/notices/overview.ts';
import { resourcePath } from '../installation.ts';
import { type TrayView, trayView } from './tray-view.ts';

export class AppTray {
  readonly #tray: Tray;
  readonly #reveal: (runId?: number) => void;
  #shown: TrayView | undefined;
  #isQuitting = false;

  constructor(reveal: (runId?: number) => void) {
    this.#reveal = reveal;
    this.#tray = new Tray(resourcePath('icons', trayView({ approvals: [], runs: [] }, process.platform).icon));
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') this.#tray.on('click', () => reveal());
  }

  update(overview: Overview): void {
    const view = trayView(overview, process.platform);
    // Replacing the menu closes it under the user's pointer.
    if (isDeepStrictEqual(view, this.#shown)) return;
    this.#shown = view;
    this.#tray.setImage(resourcePath('icons', view.icon));
    this.#tray.setToolTip(view.tooltip);
    if (process.platform === 'darwin') this.#tray.setTitle(view.title);
    app.setBadgeCount(overview.approvals.length);
    this.#drawMenu();
  }

  /** Whether the app will quit once its agents are done. */
  showQuitting(isQuitting: boolean): void {
    this.#isQuitting = isQuitting;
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
