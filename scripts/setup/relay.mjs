import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

/** Passes each connection to `from` on to `to`. Both are options of `net`. */
export async function relay(from, to) {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket);
    pipeline(socket, connect(to), socket, () => sockets.delete(socket));
  });
  await once(server.listen(from), 'listening');
  function close() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  return { port: server.address().port, close };
}
