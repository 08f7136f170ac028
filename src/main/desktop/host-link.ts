/// <reference types="electron-vite/node" />

import { setTimeout as pause } from 'node:timers/promises';
import { connectToHost, type HostConnection } from '../../client/connection.ts';
import { WINDOW_KEY_VARIABLE } from '../../client/launch.ts';
import type { Call } from '../../shared/api/index.ts';
import { messageOf } from '../../shared/failure.ts';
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
const START_AFRESH = 'Or run "belay quit", then open Belay again.';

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

async function attach(dataFolder: string, windowKey: string, revealed: number): Promise<HostLink> {
  const connect = (): Promise<HostConnection> => connectToHost(dataFolder, 'window', windowKey);
  const connection = await connect();
  return {
    owned: false,
    revealed,
    call: connection.call,
    connect,
    leave: async () => connection.close(),
    ended: connection.closed,
  };
}

/**
 * Returns nothing if there is a host that did not start this app. That host has then been asked for a window of its
 * own, since it takes no other program's word for being one.
 */
export async function linkToHost(dataFolder: string, inTray: boolean): Promise<HostLink | undefined> {
  const windowKey = process.env[WINDOW_KEY_VARIABLE];
  delete process.env[WINDOW_KEY_VARIABLE];
  let dialling: Promise<HostConnection> | undefined;
  // A host that holds the folder is either starting, and will answer, or stopping, and we take its place.
  for (;;) {
    const own = await startOwnHost(dataFolder);
    if (own) {
      dialling?.then((other) => other.close()).catch(() => {});
      return own;
    }
    dialling ??= connectToHost(dataFolder, 'terminal');
    const other = await Promise.race([dialling, pause(RETRY_MS)]);
    if (!other) continue;
    dialling = undefined;
    try {
      const { mode, reveal } = await other.call('host.status');
      if (mode === 'windowless' && windowKey) return await attach(dataFolder, windowKey, reveal.serial);
      if (import.meta.env.MODE !== 'development') {
        await other.call('host.reveal', { inTray }).catch((error: unknown) => {
          throw new Error(`A host is running, and could not open a window. ${messageOf(error)} ${START_AFRESH}`);
        });
        return undefined;
      }
      // After a rebuild, the new app is started while the old one is still stopping its agents.
      console.error(`Belay: waiting for the host of ${dataFolder} to quit.`);
      await other.closed;
    } finally {
      other.close();
    }
  }
}
