import { JSONRPCClient, JSONRPCErrorCode, JSONRPCErrorException, type JSONRPCResponse } from 'json-rpc-2.0';
import { z } from 'zod';
import { FailureError, messageOf } from '../../../shared/failure.ts';
import { VERSION } from '../../../shared/version.ts';
import type { AgentProcess, Cli } from '../../machines/process/cli.ts';
import { exitFailure, requestFailure } from './errors.ts';

export const RequestId = z.union([z.string(), z.number()]);
export type RequestId = z.infer<typeof RequestId>;

export const SERVE = 'app-server';

export const GREETING = {
  id: 'greeting',
  method: 'initialize',
  params: {
    clientInfo: { name: 'belay', title: 'Belay', version: VERSION },
    capabilities: { experimentalApi: true, optOutNotificationMethods: ['turn/diff/updated'] },
  },
};

const Envelope = z.looseObject({ id: RequestId.optional(), method: z.string().optional() });

export interface Listener {
  onNotification(method: string, params: unknown): void;
  /** A rejection becomes an error reply, which Codex takes as a refusal. */
  onRequest(method: string, params: unknown, id: RequestId): Promise<unknown>;
}

/** JSON-RPC with `codex app-server`, whose own requests have ids that overlap ours. */
export class Connection {
  /** Settles when the process has gone, with the reason. */
  readonly lost: Promise<FailureError>;
  readonly #cli: Cli;
  readonly #process: AgentProcess;
  readonly #client: JSONRPCClient;
  readonly #listener: Listener | undefined;
  readonly #greetedBack = Promise.withResolvers<void>();

  constructor(cli: Cli, args: string[] = [], listener?: Listener) {
    this.#cli = cli;
    this.#listener = listener;
    this.#process = cli.spawn([SERVE, ...args]);
    this.#client = new JSONRPCClient((request) => this.#process.send(request));
    this.#process.onMessage((message) => this.#receive(message));
    this.lost = this.#process.exited.then((exit) => exitFailure(cli.version, exit));
  }

  /** `wasGreeted` is for a process that has been sent `GREETING` already. */
  async initialize(wasGreeted = false): Promise<void> {
    await (wasGreeted ? this.#untilGreetedBack() : this.request(GREETING.method, GREETING.params));
    this.#client.notify('initialized', undefined);
  }

  async request(method: string, params?: object): Promise<unknown> {
    try {
      return await Promise.race([this.#client.request(method, params), this.lost.then((why) => Promise.reject(why))]);
    } catch (error) {
      throw error instanceof JSONRPCErrorException ? requestFailure(this.#cli.version, method, error) : error;
    }
  }

  async read<T>(method: string, params: object | undefined, schema: z.ZodType<T>): Promise<T> {
    const reply = schema.safeParse(await this.request(method, params));
    if (reply.success) return reply.data;
    throw new FailureError(
      'protocol',
      `Belay cannot read what Codex ${this.#cli.version} answered to ${method}. Upgrade Belay. It stopped at “${reply.error.issues[0]?.path.join('.')}”.`,
    );
  }

  end(): void {
    this.#process.stdin.end();
  }

  /** If Codex has refused the greeting, it refuses the next request too. */
  async #untilGreetedBack(): Promise<void> {
    await Promise.race([this.#greetedBack.promise, this.lost]);
  }

  #receive(message: unknown): void {
    const envelope = Envelope.safeParse(message);
    if (!envelope.success) return;
    const { id, method, params } = envelope.data;
    if (method === undefined && id === GREETING.id) this.#greetedBack.resolve();
    else if (method === undefined) this.#client.receive(message as JSONRPCResponse);
    else if (id === undefined) this.#listener?.onNotification(method, params);
    else {
      this.#listener?.onRequest(method, params, id).then(
        (result) => this.#process.send({ id, result }),
        (error) =>
          this.#process.send({ id, error: { code: JSONRPCErrorCode.InvalidRequest, message: messageOf(error) } }),
      );
    }
  }
}
