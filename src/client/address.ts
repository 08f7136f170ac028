import { readFileSync, statSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { readLines } from '../main/machines/process/lines.ts';
import { FIRST_PROTOCOL, mismatch, PROTOCOL, refusalIn } from './protocol.ts';

// On the bridge's fast path: import nothing heavy.

export interface Address {
  socket: string;
  /** Proves that a client can read the data folder, which a Windows pipe does not check by itself. */
  token: string;
  protocol?: number;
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
  /** For a client that only asks the host to quit, which every protocol does alike. */
  anyProtocol?: boolean;
}

/** Where a running host says how to reach it. */
export function addressFile(dataFolder: string): string {
  return join(dataFolder, 'host.json');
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

/** The name is a hash, since anyone can list Windows' pipes and must not learn the proof from them. */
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

function readAddress(dataFolder: string): Address | null {
  try {
    const address = JSON.parse(readFileSync(addressFile(dataFolder), 'utf8')) as Address;
    // After a crash and a reboot, another user could take a path under /tmp, and would be sent this one's variables.
    return process.getuid && statSync(address.socket).uid !== statSync(dataFolder).uid ? null : address;
  } catch {
    return null;
  }
}

/** Connects and introduces this process, or gives `null` if no host listens. Rejects a host of another protocol. */
export async function dial(dataFolder: string, { anyProtocol, ...greeting }: Greeting): Promise<Socket | null> {
  const address = readAddress(dataFolder);
  if (!address) return null;
  const socket = await new Promise<Socket | null>((resolve) => {
    const connecting = connect({ path: address.socket }, () => resolve(connecting));
    // An error after connecting needs no handling here: `close` follows it, and `hearHost` reports that.
    connecting.on('error', () => resolve(null));
  });
  if (!socket) return null;
  // What we read may have been a dead host's. Its successor listens at the same path, and hangs up on the old token.
  if (readAddress(dataFolder)?.token !== address.token) {
    socket.destroy();
    return dial(dataFolder, { anyProtocol, ...greeting });
  }
  const hostProtocol = address.protocol ?? FIRST_PROTOCOL;
  const protocol = anyProtocol ? hostProtocol : PROTOCOL;
  const problem = mismatch({ kind: greeting.kind, protocol }, hostProtocol, dataFolder);
  if (problem) {
    socket.destroy();
    throw new Error(problem);
  }
  const hello = {
    ...greeting,
    protocol,
    token: address.token,
    // Only a host of protocol 1 reads this, and hangs up without it. Later hosts ask the kernel.
    pid: process.pid,
    env: fitted(greeting.env ?? process.env),
    proof: process.platform === 'win32' ? holdProofPipe(socket) : undefined,
    cwd: process.cwd(),
    marker: process.env.BELAY_PROCESS ?? null,
    interactive: greeting.kind === 'terminal' && process.getBuiltinModule('node:tty').isatty(0),
  };
  socket.write(`${JSON.stringify(hello)}\n`);
  return socket;
}

/** Passes on the host's lines, and settles when the connection closes: with the reason, if this client was refused. */
export function hearHost(socket: Socket, receive: (line: string) => void): Promise<string | undefined> {
  let refusal: string | undefined;
  readLines(socket, Number.POSITIVE_INFINITY, {
    tooLong: () => {},
    line(text) {
      // A host that dies can leave half a line.
      if (socket.readableEnded) return;
      refusal ??= refusalIn(text);
      if (refusal === undefined) receive(text);
    },
  });
  return new Promise((resolve) => socket.once('close', () => resolve(refusal)));
}
