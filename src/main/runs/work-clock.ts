/** Counts down only while it runs, so that time spent waiting for a person is free. */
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
      this.#running = { since: performance.now(), timer: setTimeout(this.#expire, Math.max(0, this.#leftMs)) };
    } else if (!running && this.#running) {
      clearTimeout(this.#running.timer);
      this.#leftMs -= performance.now() - this.#running.since;
      this.#running = undefined;
    }
  }
}
