import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { FailureError } from '../../../shared/failure.ts';
import type { Environment } from '../../machines/process/cli.ts';
import { reservePort } from '../../machines/reserve-port.ts';

const USER = 'belay';

export function newPassword(): string {
  return randomBytes(24).toString('hex');
}

/** The HTTP API of one process, which is started with `args` and `env`. */
export class Server {
  readonly args: string[];
  readonly env: Environment;
  readonly #port: number;
  readonly #password = newPassword();

  private constructor(port: number) {
    this.#port = port;
    this.args = ['--port', String(port)];
    this.env = { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: this.#password };
  }

  /** OpenCode does not tell which port it took, so it is given one. */
  static async reserve(): Promise<Server> {
    return new Server(await reservePort());
  }

  /** A request about `directory`: POST with a `body`, and otherwise GET. */
  async send(directory: string, path: string, body?: object): Promise<IncomingMessage> {
    const sent = request({
      host: '127.0.0.1',
      port: this.#port,
      // No proxy, and no socket that outlasts the process.
      agent: false,
      method: body ? 'POST' : 'GET',
      path: `${path}?${new URLSearchParams({ directory })}`,
      auth: `${USER}:${this.#password}`,
      headers: { 'content-type': 'application/json' },
    });
    sent.on('error', () => {});
    const [response] = (await once(sent.end(body && JSON.stringify(body)), 'response')) as [IncomingMessage];
    // A request is gone once its turn has been stopped, or another of the same sub-agent has been rejected.
    if (response.statusCode === 200 || (body && response.statusCode === 404)) return response;
    response.resume();
    throw new FailureError('protocol', `OpenCode's server answered ${path} with status ${response.statusCode}.`);
  }
}
