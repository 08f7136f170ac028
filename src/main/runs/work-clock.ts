/** The clock is wound this far at a time. A step that took longer means that the computer slept. */
const STEP_MS = 5000;

/** Counts down only while it runs and the computer is awake, so that time spent waiting for a person is free. */
export class WorkClock {
  readonly #expire: () => void;
  #leftMs = Number.POSITIVE_INFINITY;
  #running: { since: number; timer: NodeJS.Timeout } | undefined;

  constructor(expire: () => void) {
    this.#expire = expire;
  }

  /** 0 means never. The clock is left paused. */
  reset(seconds: number): void {
    this.setRunning(false);
    this.#leftMs = seconds === 0 ? Number.POSITIVE_INFINITY : seconds * 1000;
  }

  setRunning(running: boolean): void {
    if (running && !this.#running && Number.isFinite(this.#leftMs)) {
      const timer = setTimeout(() => this.#step(), Math.max(0, Math.min(this.#leftMs, STEP_MS)));
      this.#running = { since: performance.now(), timer };
    } else if (!running && this.#running) {
      clearTimeout(this.#running.timer);
      this.#leftMs -= Math.min(performance.now() - this.#running.since, STEP_MS);
      this.#running = undefined;
    }
  }

  #step(): void {
    if (this.#leftMs <= STEP_MS) {
      this.#expire();
      return;
    }
    this.setRunning(false);
    this.setRunning(true);
  }
}
