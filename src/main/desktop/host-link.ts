import { setTimeout as pause } from 'node:timers/promises';
import type { Call } from '../../shared/api/index.ts';
import { connectToHost } from '../host/client.ts';
import { startHost } from '../host/host.ts';
import { HostRunningError } from '../host/lock.ts';

export interface Connection {
  call: Call;
  close(): void;
}

/** The shell's way to its host, which is in this process or behind the socket. */
export interface HostLink {
  /** Whether the host, and so every agent, ends with this app. */
  owned: boolean;
  call: Call;
  /** A further connection, whose open calls end when it is closed. */
  connect(): Promise<Connection>;
  /** Stops a host of our own, and only hangs up on another. */
  leave(): Promise<void>;
  ended: Promise<void>;
}

const RETRY_MS = 500;

async function startOwnHost(dataFolder: string): Promise<HostLink | undefined> {
  try {
    const host = await startHost({ dataFolder, env: process.env, mode: 'desktop' });
    return {
      owned: true,
      call: host.connect({ kind: 'window' }).call,
      connect: async () => host.connect({ kind: 'window' }),
      leave: () => host.stop(),
      ended: host.stopped,
    };
  } catch (error) {
    if (error instanceof HostRunningError) return undefined;
    throw error;
  }
}

async function attach(dataFolder: string): Promise<HostLink> {
  const connection = await connectToHost(dataFolder, 'window');
  return {
    owned: false,
    call: connection.call,
    connect: () => connectToHost(dataFolder, 'window'),
    leave: async () => connection.close(),
    ended: connection.closed,
  };
}

export async function linkToHost(dataFolder: string): Promise<HostLink> {
  let attaching: Promise<HostLink> | undefined;
  // A host that holds the folder and does not answer is either starting, and will, or stopping, and we take its place.
  for (;;) {
    const own = await startOwnHost(dataFolder);
    if (own) {
      attaching?.then((other) => other.leave()).catch(() => {});
      return own;
    }
    attaching ??= attach(dataFolder);
    const other = await Promise.race([attaching, pause(RETRY_MS)]);
    if (other) return other;
  }
}
