import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { addressFile } from './paths.ts';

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
