import { setTimeout as pause } from 'node:timers/promises';
import { messageOf } from '../../shared/failure.ts';
import type { Machine } from '../machines/machine.ts';
import { logger } from '../storage/logger.ts';
import { type Route, Tailscale } from './tailscale.ts';

const RETRY_MS = 10_000;

/** Keeps `tailscale serve` running. At login Tailscale may start after Belay, and it restarts when it is updated. */
export class Forwarding {
  problem: string | null = null;
  /** Resolves once the first try has succeeded or failed. */
  readonly tried: Promise<void>;
  readonly #stopping = new AbortController();
  readonly #ended: Promise<void>;

  constructor(machine: Machine, route: Route, changed: () => void) {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.tried = promise;
    this.#ended = this.#keepUp(machine, route, (problem) => {
      resolve();
      if (problem === this.problem) return;
      this.problem = problem;
      if (problem) logger.warn(problem);
      changed();
    }).finally(resolve);
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#ended;
  }

  async #keepUp(machine: Machine, route: Route, report: (problem: string | null) => void): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      try {
        await (await Tailscale.require(machine)).serve(route, signal, () => report(null));
      } catch (error) {
        report(messageOf(error));
        await pause(RETRY_MS, null, { signal }).catch(() => {});
      }
    }
  }
}
