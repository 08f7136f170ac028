import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';

// On the bridge's fast path: import nothing heavy.

export interface Address {
  socket: string;
  /** Proves that a client can read the data folder, which a Windows pipe does not check by itself. */
  token: string;
}

export interface Greeting {
  kind: 'window' | 'terminal' | 'mcp' | 'paperclip';
  /** The tool set, and its defaults from the client's configuration. */
  tools?: string;
  defaults?: NodeJS.ProcessEnv;
}

/** Where a running host says how to reach it. */
export function addressFile(dataFolder: string): string {
  return join(dataFolder, 'host.json');
}

/** The JSON-RPC error code with which a full host answers a greeting. */
export const TURNED_AWAY = -32050;

/** Settles when the connection closes: with the host's reason, if it turned this client away. */
export function closingOf(socket: Socket): Promise<string | undefined> {
  let refusal: string | undefined;
  socket.once('data', (first) => {
    const text = String(first);
    if (text.startsWith(`{"jsonrpc":"2.0","id":null,"error":{"code":${TURNED_AWAY},`)) {
      refusal = JSON.parse(text).error.message;
    }
  });
  return new Promise((resolve) => socket.once('close', () => resolve(refusal)));
}

/** Connects and introduces this process, or gives `null` if no host listens. */
export function dial(dataFolder: string, greeting: Greeting): Promise<Socket | null> {
  let address: Address;
  try {
    address = JSON.parse(readFileSync(addressFile(dataFolder), 'utf8')) as Address;
  } catch {
    return Promise.resolve(null);
  }
  return new Promise((resolve) => {
    const socket = connect({ path: address.socket }, () => resolve(socket));
    // After the connection is made, `close` follows and tells the story.
    socket.on('error', () => resolve(null));
    const hello = {
      ...greeting,
      token: address.token,
      pid: process.pid,
      cwd: process.cwd(),
      marker: process.env.BELAY_PROCESS ?? null,
      interactive: greeting.kind === 'terminal' && process.getBuiltinModule('node:tty').isatty(0),
    };
    socket.write(`${JSON.stringify(hello)}\n`);
  });
}
