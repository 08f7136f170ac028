import type { Socket } from 'node:net';
import { dial, type Greeting, hearHost } from '../client/address.ts';
import { MAX_MESSAGE_BYTES, TOO_LONG } from '../client/protocol.ts';
import { Relay } from '../client/relay.ts';
import { installedCommands, reachHost } from '../client/start.ts';
import { dataFolderOf } from '../main/machines/paths/home.ts';
import { readLines } from '../main/machines/process/lines.ts';

const FAST_PATHS = new Map([
  ['mcp', 'belay'],
  ['mcp --tools antigravity', 'antigravity'],
]);

export function bridgeToolSet(args: string[]): string | undefined {
  return FAST_PATHS.get(args.join(' '));
}

/**
 * Joins stdio to the host, which speaks MCP itself, and to each host after it. It rejects only if there is no first
 * host, since an IDE shows why a server failed to start, but seldom why its handshake did.
 */
export function bridge(tools: string): Promise<void> {
  const { stdin, stdout, env } = process;
  const dataFolder = dataFolderOf(env);
  const { ANTIGRAVITY_DEFAULT_CWD, ANTIGRAVITY_DEFAULT_MODEL, ANTIGRAVITY_PERMISSION_MODE } = env;
  const defaults = { ANTIGRAVITY_DEFAULT_CWD, ANTIGRAVITY_DEFAULT_MODEL, ANTIGRAVITY_PERMISSION_MODE };
  const greeting: Greeting = { kind: 'mcp', tools, defaults };
  let socket: Socket | undefined;
  let hasBeenServed = false;

  async function reach(): Promise<Socket> {
    if (!hasBeenServed) return reachHost(dataFolder, greeting);
    if (!env.BELAY_PROCESS) return reachHost(dataFolder, greeting, { commands: installedCommands(dataFolder) });
    // An agent's bridge starts no host: the agent is about to be ended, and a new host would inherit its variables.
    const found = await dial(dataFolder, greeting);
    if (!found) throw new Error('The Belay host that started this agent has stopped.');
    return found;
  }

  /** Lasts as long as one host does. */
  async function visitHost(): Promise<void> {
    socket = await reach();
    socket.on('drain', () => stdin.resume());
    const closed = hearHost(socket, (line) => {
      hasBeenServed = true;
      relay.fromHost(line);
    });
    relay.hostFound();
    const refusal = await closed;
    stdin.resume();
    if (refusal) throw new Error(refusal);
  }

  let giveUp: (error: Error) => void;
  const relay = new Relay({
    toClient(line) {
      if (!stdout.write(`${line}\n`)) socket?.pause();
    },
    toHost(line) {
      if (!socket?.writable) return false;
      if (!socket.write(`${line}\n`)) stdin.pause();
      // A write to a dead host fails at once, although the event comes later.
      return !socket.errored;
    },
    findHost: () =>
      void visitHost().then(
        () => relay.hostLost(),
        (error: Error) => (hasBeenServed ? relay.hostUnreachable(error.message) : giveUp(error)),
      ),
    hangUp: () => void socket?.end(),
  });

  return new Promise((resolve, reject) => {
    giveUp = reject;
    process.once('beforeExit', () => resolve());
    relay.start();
    stdout.on('drain', () => socket?.resume()).on('error', () => process.exit());
    readLines(stdin, MAX_MESSAGE_BYTES, {
      line: (line) => relay.fromClient(line),
      tooLong: () => relay.unreadable(TOO_LONG),
    });
    stdin.on('end', () => relay.clientDone());
  });
}
