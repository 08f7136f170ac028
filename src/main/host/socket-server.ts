import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Address, addressFile } from '../../client/address.ts';
import { FIRST_PROTOCOL, MAX_MESSAGE_BYTES, mismatch, PROTOCOL, refusal, TOO_LONG } from '../../client/protocol.ts';
import { Hello, type Peer, type PeerHandler } from '../callers/peer.ts';
import { isSameSecret } from '../callers/secret.ts';
import { readLines } from '../machines/process/lines.ts';
import { logger } from '../storage/logger.ts';
import { pidReader } from './peer-pid.ts';

const MAX_UNREAD_BYTES = 64 * 1024 * 1024;
const MAX_CLIENTS = 256;
/** A program that leaks connections must leave room for the others. */
const MAX_CLIENTS_PER_PROCESS = 128;
/** Includes connections that have not shown the token yet. Those may send only `MAX_HELLO_BYTES`. */
const MAX_CONNECTIONS = 1024;
const MAX_HELLO_BYTES = 256 * 1024;
const HELLO_DEADLINE_MS = 10_000;
/** Closing at once would fail a client's writes before it has read why. */
const LINGER_MS = 1000;
const MAX_SOCKET_PATH_BYTES = 100;

/** Where to listen. A path that is too long for a socket moves to a private folder with a short one. */
export function socketPath(dataFolder: string, platform: NodeJS.Platform = process.platform): string {
  if (platform === 'win32') return `\\\\.\\pipe\\belay-${randomBytes(16).toString('hex')}`;
  const path = join(dataFolder, 'host.sock');
  return Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES ? path : join(mkdtempSync('/tmp/belay-'), 'host.sock');
}

export interface Listener {
  /** From now on a new client finds no host, and starts the next. */
  stopAccepting(): void;
  close(): void;
}

/** Call only while holding the data folder's lock: it replaces whatever socket is there. */
export async function listen(dataFolder: string, accept: (peer: Peer) => PeerHandler): Promise<Listener> {
  const address: Address = {
    socket: socketPath(dataFolder),
    token: randomBytes(32).toString('hex'),
    protocol: PROTOCOL,
  };
  const isFile = process.platform !== 'win32';
  const sockets = new Set<Socket>();
  const pids = new Map<Socket, number | null>();
  const pidOf = pidReader();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    socket.once('close', () => {
      sockets.delete(socket);
      pids.delete(socket);
    });
    greet(socket, address.token, (greeted) => {
      const peer = { ...greeted, pid: pidOf(socket, greeted.hello.proof) };
      const { kind, protocol = FIRST_PROTOCOL } = peer.hello;
      const problem = mismatch({ kind, protocol }, PROTOCOL, dataFolder) ?? crowding([...pids.values()], peer.pid);
      if (problem) return turnAway(peer, problem);
      pids.set(socket, peer.pid);
      return accept(peer);
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  const close = (): void => {
    rmSync(addressFile(dataFolder), { force: true });
    server.close();
    for (const socket of sockets) socket.destroy();
    if (isFile && dirname(address.socket) !== dataFolder) rmSync(dirname(address.socket), { recursive: true });
  };
  try {
    // A dead host's address would lead clients to our socket with its token.
    rmSync(addressFile(dataFolder), { force: true });
    if (isFile) rmSync(address.socket, { force: true });
    await once(server.listen(address.socket), 'listening');
    if (isFile) chmodSync(address.socket, 0o600);
    writeFileAtomic.sync(addressFile(dataFolder), JSON.stringify(address), { mode: 0o600, fsync: false });
  } catch (error) {
    close();
    throw error;
  }
  return { stopAccepting: () => void server.close(), close };
}

function crowding(pids: Peer['pid'][], pid: Peer['pid']): string | null {
  if (pids.length >= MAX_CLIENTS) return `Belay has ${MAX_CLIENTS} clients already. Close some, then try again.`;
  return pids.filter((each) => each === pid).length >= MAX_CLIENTS_PER_PROCESS
    ? `This process has ${MAX_CLIENTS_PER_PROCESS} connections to Belay already. Close some, then try again.`
    : null;
}

function turnAway(peer: Peer, message: string): PeerHandler {
  logger.info({ kind: peer.hello.kind }, `A client was turned away: ${message}`);
  peer.send(refusal(message));
  peer.end();
  return { message: () => {}, unreadable: () => {} };
}

function greet(socket: Socket, token: string, accept: (peer: Omit<Peer, 'pid'>) => PeerHandler): void {
  const done = new AbortController();
  const helloDeadline = setTimeout(() => socket.destroy(), HELLO_DEADLINE_MS);
  let handler: PeerHandler | undefined;

  const peer: Omit<Peer, 'hello' | 'pid'> = {
    signal: done.signal,
    isGone: () => socket.destroyed,
    // A client that never closes its side would keep its place for good.
    end: () => void socket.end(() => setTimeout(() => socket.destroy(), LINGER_MS).unref()),
    send(message) {
      if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
      else if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
    },
  };
  const unreadable = (problem: string): void => (handler ? handler.unreadable(problem) : void socket.destroy());

  readLines(socket, MAX_MESSAGE_BYTES, {
    tooLong: () => unreadable(TOO_LONG),
    line(text) {
      if (!socket.writable) return;
      let value: unknown;
      try {
        value = JSON.parse(text);
      } catch {
        return unreadable('The line is not valid JSON.');
      }
      if (handler) return handler.message(value);
      const hello = Hello.safeParse(value).data;
      if (!hello || !isSameSecret(hello.token, token)) return void socket.destroy();
      clearTimeout(helloDeadline);
      handler = accept({ ...peer, hello });
    },
  });
  // One chunk per turn of the event loop, so that a flood leaves room for everyone else.
  socket.on('data', () => {
    if (!handler && socket.bytesRead > MAX_HELLO_BYTES) socket.destroy();
    socket.pause();
    setImmediate(() => socket.resume());
  });
  socket.on('error', () => socket.destroy());
  socket.on('end', () => (handler ? done.abort() : socket.destroy()));
  socket.on('close', () => {
    clearTimeout(helloDeadline);
    done.abort();
  });
}
