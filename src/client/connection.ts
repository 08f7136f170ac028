import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectCalls } from '../shared/api/channel.ts';
import type { Call } from '../shared/api/index.ts';
import { dial, hearHost } from './address.ts';

const START_WAIT_MS = 15_000;

export interface HostConnection {
  call: Call;
  close(): void;
  closed: Promise<void>;
}

export function callsOver(socket: Socket): HostConnection {
  let receive: (message: unknown) => void = () => {};
  const { call, close } = connectCalls({
    post: (message) => void socket.write(`${JSON.stringify(message)}\n`),
    listen(listener) {
      receive = listener;
    },
  });
  const closed = hearHost(socket, (line) => receive(JSON.parse(line))).then((refusal) =>
    close(new Error(refusal ?? 'The Belay host stopped. Its runs are kept; run the command again to start a new one.')),
  );
  return { call, closed, close: () => void socket.destroy() };
}

/** For a host that is known to hold the lock, though it may not be listening yet. */
export async function connectToHost(
  dataFolder: string,
  kind: 'window' | 'terminal',
  windowKey?: string,
): Promise<HostConnection> {
  const deadline = Date.now() + START_WAIT_MS;
  for (;;) {
    const socket = await dial(dataFolder, { kind, windowKey });
    if (socket) return callsOver(socket);
    if (Date.now() > deadline) throw new Error(`Another Belay holds ${dataFolder} but does not answer. Try again.`);
    await sleep(25);
  }
}
