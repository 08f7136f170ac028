import { setImmediate as nextTick } from 'node:timers/promises';
import type { Call } from '../../shared/api/index.ts';

const MAX_OPEN_CALLS = 500;

/** One connection's share of the host, which keeps a busy client from holding up the others. */
export class CallShare {
  #open = 0;
  #lastStart: Promise<unknown> = Promise.resolve();
  #lastHeavy: Promise<unknown> = Promise.resolve();

  async counted<T>(work: () => Promise<T>): Promise<T> {
    if (this.#open >= MAX_OPEN_CALLS) {
      throw new Error(`${MAX_OPEN_CALLS} calls are open on this connection. Wait for some.`);
    }
    this.#open++;
    try {
      return await work();
    } finally {
      this.#open--;
    }
  }

  /** Starts calls in order, one for each turn of the event loop. A loop of calls would otherwise never yield. */
  paced(call: Call): Call {
    return async (method, ...input) => {
      this.#lastStart = this.#lastStart.then(() => nextTick());
      await this.#lastStart;
      return call(method, ...input);
    };
  }

  /** Runs `work` after this connection's earlier heavy calls, so that their memory does not add up. */
  oneAtATime<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#lastHeavy.then(work);
    this.#lastHeavy = result.catch(() => {});
    return result;
  }
}
