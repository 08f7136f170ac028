import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

const LOOPBACK = '127.0.0.1';

/**
 * A free port of the loopback, for a program that will listen on it in a moment. Linux picks ports at random, and could
 * give it to another meanwhile. So the port is left in TIME_WAIT: for a minute Linux does not pick it, but a server
 * that sets SO_REUSEADDR, as nearly all do, can ask for it.
 */
export async function reservePort(): Promise<number> {
  // The side that closes first keeps the connection's port.
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  // Without the connection the port is still free, only not kept.
  if (process.platform === 'linux') await once(connect(port, LOOPBACK).resume(), 'close').catch(() => {});
  await once(server.close(), 'close');
  return port;
}
