import { EventEmitter } from 'node:events';
import { type Revisions, Topic } from '../../shared/api/host.ts';

/** Tells waiters that something changed. They then read what they need, at their own pace. */
export class Topics {
  readonly revisions = Object.fromEntries(Topic.options.map((topic) => [topic, 0])) as Revisions;
  readonly #emitter = new EventEmitter().setMaxListeners(0);

  bump(topic: Topic): void {
    this.revisions[topic]++;
    this.notify(topic);
    this.notify('any');
  }

  /** For one thing within a topic, such as `run:12`. */
  notify(key: string): void {
    this.#emitter.emit(key);
  }

  on(topic: Topic, listener: () => void): void {
    this.#emitter.on(topic, listener);
  }

  /** Checks `isDone` at each notice of `key`. Gives up quietly at the timeout or when `signal` aborts. */
  async until(key: string, isDone: () => boolean, timeoutMs: number, signal?: AbortSignal): Promise<void> {
    if (timeoutMs === 0 || signal?.aborted || isDone()) return;
    await new Promise<void>((resolve, reject) => {
      const stop = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', stop);
        this.#emitter.off(key, check);
        resolve();
      };
      const check = (): void => {
        try {
          if (isDone()) stop();
        } catch (error) {
          reject(error);
          stop();
        }
      };
      const timer = setTimeout(stop, timeoutMs);
      signal?.addEventListener('abort', stop);
      this.#emitter.on(key, check);
    });
  }
}
