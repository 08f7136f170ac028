import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { withDeadline } from '../deadline.ts';
import { builtScript } from '../installation.ts';
import type { Engine, EngineHost, EngineOptions } from './engine.ts';

const IDLE_MS = 20_000;
const CLOSE_MS = 2000;

interface Remote {
  call(method: keyof Engine, args: unknown[]): Promise<unknown>;
}

interface Thread {
  worker: Worker;
  rpc: BirpcReturn<Remote, EngineHost>;
}

/** The engine's thread. It starts with the first call and ends when idle, so that it costs nothing in between. */
export class WorkerLink {
  readonly #options: EngineOptions;
  readonly #host: EngineHost;
  #thread: Thread | undefined;
  #ending: Promise<void> | undefined;
  #openCalls = 0;
  #idle: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: EngineOptions, host: EngineHost) {
    this.#options = options;
    this.#host = host;
  }

  async call<M extends keyof Engine>(
    method: M,
    ...args: Parameters<Engine[M]>
  ): Promise<Awaited<ReturnType<Engine[M]>>> {
    clearTimeout(this.#idle);
    this.#openCalls++;
    try {
      await this.#ending;
      if (this.#closed) throw new Error('Belay is quitting. Start it again and retry.');
      this.#thread ??= this.#start();
      return (await this.#thread.rpc.call(method, args)) as Awaited<ReturnType<Engine[M]>>;
    } finally {
      if (--this.#openCalls === 0) this.#idle = setTimeout(() => this.#end(), IDLE_MS).unref();
    }
  }

  /** Ends the thread now, unless a call is open. */
  rest(): void {
    if (this.#openCalls === 0) void this.#end();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#idle);
    await this.#end();
  }

  #start(): Thread {
    const worker = new Worker(builtScript('history-worker'), {
      workerData: this.#options,
      // With a limit, running out of memory ends this thread instead of the host. Lower ones make V8 collect more often.
      resourceLimits: { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 48 },
    });
    const rpc = createBirpc<Remote, EngineHost>(this.#host, {
      post: (data) => worker.postMessage(data),
      on: (receive) => worker.on('message', receive),
      timeout: -1,
    });
    const ended = (reason: Error): void => {
      if (this.#thread?.worker === worker) this.#thread = undefined;
      rpc.$close(reason);
    };
    worker.once('error', ended).once('exit', () => ended(new Error('History was stopped. Try again.')));
    return { worker, rpc };
  }

  /** What the thread has not committed by the deadline is read again next time. */
  #end(): Promise<void> | undefined {
    const thread = this.#thread;
    this.#thread = undefined;
    if (thread) {
      const closed = thread.rpc.call('close', []).catch(() => {});
      this.#ending = withDeadline(closed, CLOSE_MS, () => {}).then(async () => void (await thread.worker.terminate()));
    }
    return this.#ending;
  }
}
