/// <reference types="electron-vite/node" />
import { setTimeout as pause } from 'node:timers/promises';
import { connectToHost, type HostConnection } from '../../client/connection.ts';
import type { Call } from '../../shared/api/index.ts';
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
  /** The serial of the last request for the window that was not meant for this app. */
  revealed: number;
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
      revealed: 0,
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

async function attach(dataFolder: string, revealed: number): Promise<HostLink> {
  const connection = await connectToHost(dataFolder, 'window');
  return {
    owned: false,
    revealed,
    call: connection.call,
    connect: () => connectToHost(dataFolder, 'window'),
    leave: async () => connection.close(),
    ended: connection.closed,
  };
}

/** Returns nothing if another desktop app is the host; unless `inTray`, that one has then been asked for its window. */
export async function linkToHost(dataFolder: string, inTray: boolean): Promise<HostLink | undefined> {
  let dialling: Promise<HostConnection> | undefined;
  // A host that holds the folder is either starting, and will answer, or stopping, and we take its place.
  for (;;) {
    const own = await startOwnHost(dataFolder);
    if (own) {
      dialling?.then((other) => other.close()).catch(() => {});
      return own;
    }
    // As a terminal, because a desktop host lets no other window attach.
    dialling ??= connectToHost(dataFolder, 'terminal');
    const other = await Promise.race([dialling, pause(RETRY_MS)]);
    if (!other) continue;
    dialling = undefined;
    try {
      const { mode, reveal } = await other.call('host.status');
      if (mode === 'windowless') return await attach(dataFolder, reveal.serial);
      if (import.meta.env.MODE !== 'development') {
        if (!inTray) await other.call('host.reveal', {});
        return undefined;
      }
      // After a rebuild, the new app is started while the old one is still stopping its agents.
      console.error(`Belay: waiting for the app that holds ${dataFolder} to quit.`);
      await other.closed;
    } finally {
      other.close();
    }
  }
}
