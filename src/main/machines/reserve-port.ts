import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

const LOOPBACK = '127.0.0.1';

/**
 * A free port of the loopback, for a program that will listen on it in a moment. Linux picks ports at random, and could
 * give it to another meanwhile. It passes over one with a closed connection for a minute, which a server can still name.
 */
export async function reservePort(): Promise<number> {
  // The side that closes first keeps the connection's port.
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  try {
    if (process.platform === 'linux') await once(connect(port, LOOPBACK).resume(), 'close');
  } finally {
    await once(server.close(), 'close');
  }
  return port;
}
