import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { messageOf } from '../../shared/failure.ts';
import { logFailure } from '../storage/logger.ts';

const MAX_CONNECTIONS = 512;
/** For a request to arrive, not for its reply. */
const DEADLINES = { headersTimeout: 10_000, requestTimeout: 20_000, connectionsCheckingInterval: 2000 };

/** Returns what closes the port, and every connection to it. */
export async function listenOnLoopback(port: number, routes: Hono): Promise<() => Promise<void>> {
  // Electron's own handlers need the global Request and Response as they are.
  const server = createServer(DEADLINES, getRequestListener(routes.fetch, { overrideGlobalObjects: false }));
  server.maxConnections = MAX_CONNECTIONS;
  // A proxy that reuses a connection just as we close it would fail that request.
  server.keepAliveTimeout = 125_000;
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const cause = isTaken ? 'another program has it, and your phone would reach that program' : messageOf(error);
    throw new Error(`Belay cannot listen on port ${port}: ${cause}. Free it, or change "remote.port" in Settings.`);
  }
  server.on('error', logFailure('The port for phones failed.'));
  return async () => {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  };
}
