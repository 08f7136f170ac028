import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import type { Worktree } from '../../../../shared/changes.ts';
import type { Machine } from '../../../machines/machine.ts';
import type { Environment } from '../../../machines/process/environment.ts';

const PORTS_EACH = 10;
/** Below the ports that any of the systems hands out by itself. */
const FIRST_PORT = 20_000;
const BLOCKS = 1200;

const MAX_TABLE_BYTES = 4 * 1024 * 1024;
/** A row of `/proc/net/tcp` in the state LISTEN. */
const LISTENER = /^\s*\d+: \w+:(\w{4}) \S+ 0A /gm;

type PortTest = (port: number) => Promise<boolean>;

/** Of targets, only Linux tells which of its ports are in use. */
export async function portTest({ target, files }: Machine): Promise<PortTest> {
  if (!target) return isInUseHere;
  const tables = await Promise.all(['tcp', 'tcp6'].map((name) => files.read(`/proc/net/${name}`, MAX_TABLE_BYTES)));
  const used = new Set([...tables.join('\n').matchAll(LISTENER)].map(([, port = '']) => Number.parseInt(port, 16)));
  return async (port) => used.has(port);
}

/** The first of ten ports on which nothing listens. `taken` has the first of each other worktree. */
export async function choosePorts(taken: number[], isInUse: PortTest = isInUseHere): Promise<number | undefined> {
  // The search starts at random, so that the worktrees of two data folders seldom get the same ports.
  const start = randomInt(BLOCKS);
  for (let step = 0; step < BLOCKS; step++) {
    const first = FIRST_PORT + ((start + step) % BLOCKS) * PORTS_EACH;
    if (taken.includes(first)) continue;
    const used = await Promise.all(Array.from({ length: PORTS_EACH }, (_, at) => isInUse(first + at)));
    if (!used.includes(true)) return first;
  }
  return undefined;
}

function isInUseHere(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', (error: NodeJS.ErrnoException) => resolve(error.code === 'EADDRINUSE'));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(false)));
  });
}

export function portVariables(worktree: Pick<Worktree, 'port'> | undefined): Environment {
  return worktree?.port ? { BELAY_PORT: String(worktree.port) } : {};
}
