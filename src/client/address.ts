import { readFileSync, statSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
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
  /** For the runs that this client starts. By default its own variables. */
  env?: NodeJS.ProcessEnv;
  /** Without the one that the host handed it, a window counts as a script. */
  windowKey?: string;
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

/** Well under what a host reads of a greeting. */
const MAX_ENVIRONMENT_BYTES = 200 * 1024;

/** Leaves out the longest variables of an environment that is too large, such as a shell's exported functions. */
function fitted(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const sized = Object.entries(env).map((entry) => ({ entry, size: Buffer.byteLength(JSON.stringify(entry)) }));
  let room = MAX_ENVIRONMENT_BYTES;
  const kept = sized
    .sort((a, b) => a.size - b.size)
    .filter(({ size }) => {
      room -= size;
      return room >= 0;
    });
  return Object.fromEntries(kept.map(({ entry }) => entry));
}

/** Anyone can list the pipes, so the name does not give away the proof that leads to it. */
export function proofPipe(proof: string): string {
  return `\\\\.\\pipe\\belay-client-${process.getBuiltinModule('node:crypto').hash('sha256', proof)}`;
}

/** On Windows, the host learns which process has connected by asking who holds this pipe. */
function holdProofPipe(socket: Socket): string {
  const proof = crypto.randomUUID();
  const pipe = createServer((visitor) => visitor.destroy());
  pipe.listen(proofPipe(proof)).unref();
  socket.once('close', () => pipe.close());
  return proof;
}

/** Connects and introduces this process, or gives `null` if no host listens. */
export function dial(dataFolder: string, greeting: Greeting): Promise<Socket | null> {
  let address: Address;
  try {
    address = JSON.parse(readFileSync(addressFile(dataFolder), 'utf8')) as Address;
    // After a crash and a reboot, another user could take a path under /tmp, and would be sent this one's variables.
    if (process.getuid && statSync(address.socket).uid !== statSync(dataFolder).uid) return Promise.resolve(null);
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
      env: fitted(greeting.env ?? process.env),
      proof: process.platform === 'win32' ? holdProofPipe(socket) : undefined,
      cwd: process.cwd(),
      marker: process.env.BELAY_PROCESS ?? null,
      interactive: greeting.kind === 'terminal' && process.getBuiltinModule('node:tty').isatty(0),
    };
    socket.write(`${JSON.stringify(hello)}\n`);
  });
}
