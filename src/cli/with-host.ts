import { dial, type Greeting } from '../client/address.ts';
import { callsOver, type HostConnection } from '../client/connection.ts';
import { reachHost } from '../client/start.ts';
import { dataFolderOf } from '../main/machines/paths/home.ts';
import type { Call } from '../shared/api/index.ts';
import type { Run, RunRef } from '../shared/run.ts';

export async function runningHost(options: Pick<Greeting, 'anyProtocol'> = {}): Promise<HostConnection | null> {
  const socket = await dial(dataFolderOf(process.env), { kind: 'terminal', ...options });
  return socket && callsOver(socket);
}

/** Starts a host if there is none. */
export async function withHost<T>(work: (call: Call) => Promise<T>): Promise<T> {
  const host = callsOver(await reachHost(dataFolderOf(process.env), { kind: 'terminal' }));
  try {
    return await work(host.call);
  } finally {
    host.close();
  }
}

/** `given` is an id or a name. */
export function refOf(given: string): RunRef {
  return /^#?\d+$/.test(given) ? { id: Number(given.replace('#', '')) } : { name: given };
}

export function withRun<T>(given: string, work: (call: Call, run: Run) => Promise<T>): Promise<T> {
  return withHost(async (call) => work(call, await call('runs.get', refOf(given))));
}
