import { powerMonitor } from 'electron';
import type { MainWindow } from './window.ts';

const AWAY_AFTER_SEC = 60;
const REPORT_MS = 15_000;

/** Tells the host that the person is at the computer, for as long as they are, so that it does not wake their phone. */
export class DeskWatch {
  readonly #window: MainWindow;
  readonly #report: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(window: MainWindow, report: () => void) {
    this.#window = window;
    this.#report = report;
  }

  update(wanted: boolean): void {
    if (wanted === (this.#timer !== undefined)) return;
    clearInterval(this.#timer);
    this.#timer = wanted ? setInterval(() => this.#look(), REPORT_MS) : undefined;
    if (wanted) this.#look();
  }

  #look(): void {
    // Some Wayland desktops never report the user as idle, and a card that is missed is worse than a needless buzz.
    if (process.env.WAYLAND_DISPLAY && !this.#window.isInFront()) return;
    if (powerMonitor.getSystemIdleState(AWAY_AFTER_SEC) === 'active') this.#report();
  }
}
