import { once } from 'node:events';
import { readFile, realpath, stat } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0';
import { z } from 'zod';
import { VERSION } from '../../../../shared/version.ts';
import { logFailure } from '../../../storage/logger.ts';
import type { CliHome } from '../../watcher.ts';
import { RequestId } from '../connection.ts';
import { codexHome } from '../files.ts';

const PATIENCE_MS = 15_000;

/**
 * The daemon puts a client's name on the model requests and the records of every conversation that it holds, unless it
 * is this one, which stands for a client that starts none.
 */
const OBSERVER = { name: 'codex_app_server_daemon', title: 'Belay', version: VERSION };
const UNWANTED = [
  ...['item/agentMessage/delta', 'item/plan/delta', 'item/reasoning/summaryTextDelta', 'item/reasoning/textDelta'],
  ...['item/commandExecution/outputDelta', 'turn/diff/updated'],
];

const Envelope = z.object({ id: RequestId.optional(), method: z.string().optional(), params: z.unknown().optional() });

export interface DaemonListener {
  onNotification(method: string, params: unknown): void;
  /** Every client gets a request, and the first reply counts. So does an error, which is why none is ever sent. */
  onRequest(method: string, params: unknown, id: RequestId): void;
  onClose(): void;
}

export interface Daemon {
  request(method: string, params: object): Promise<unknown>;
  reply(id: RequestId, result: unknown): void;
  close(): void;
}

/** `null` if none is running. */
export async function daemonPid(cli: CliHome): Promise<number | null> {
  const file = join(codexHome(cli), 'app-server-daemon', 'daemon.pid');
  try {
    const { pid } = z.object({ pid: z.number().int().positive() }).parse(JSON.parse(await readFile(file, 'utf8')));
    return (await cli.machine.isRunning(pid, (await stat(file)).mtimeMs)) ? pid : null;
  } catch {
    return null;
  }
}

/** The path is a link into the shared temporary folder, where another user could take a dead daemon's place. */
async function ownSocket(cli: CliHome): Promise<string | null> {
  try {
    const path = await realpath(join(codexHome(cli), 'app-server-control', 'app-server-control.sock'));
    return (await stat(path)).uid === process.getuid?.() ? path : null;
  } catch {
    return null;
  }
}

/** Joins the daemon that a plain `codex` starts, or gives `null` if there is none. Never starts one. */
export async function joinDaemon(cli: CliHome, listener: DaemonListener): Promise<Daemon | null> {
  const path = await ownSocket(cli);
  if (!path) return null;
  const { WebSocket } = await import('ws');
  const socket = new WebSocket('ws://localhost/', {
    createConnection: () => connect(path),
    perMessageDeflate: false,
    handshakeTimeout: PATIENCE_MS,
  });
  // `close` follows.
  socket.on('error', () => {});
  try {
    await once(socket, 'open');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ECONNREFUSED') return null;
    throw error;
  }

  const send = (message: object): void => socket.send(JSON.stringify(message));
  const client = new JSONRPCClient(send);
  function receive(text: string): void {
    const message: unknown = JSON.parse(text);
    const { id, method, params } = Envelope.parse(message);
    if (method === undefined) client.receive(message as JSONRPCResponse);
    else if (id === undefined) listener.onNotification(method, params);
    else listener.onRequest(method, params, id);
  }
  socket.on('message', (data) => {
    Promise.try(receive, String(data)).catch(logFailure("A message of Codex's daemon could not be read."));
  });
  socket.once('close', () => {
    client.rejectAllPendingRequests('The daemon has stopped.');
    listener.onClose();
  });

  const daemon: Daemon = {
    request: async (method, params) => client.timeout(PATIENCE_MS).request(method, params),
    reply: (id, result) => send({ id, result }),
    close: () => socket.terminate(),
  };
  const capabilities = { experimentalApi: true, optOutNotificationMethods: UNWANTED };
  await daemon.request('initialize', { clientInfo: OBSERVER, capabilities }).catch((error: unknown) => {
    daemon.close();
    throw error;
  });
  client.notify('initialized', undefined);
  return daemon;
}
