import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import type { Worktree } from '../../../../shared/changes.ts';
import type { Environment } from '../../../machines/process/environment.ts';

const PORTS_EACH = 10;
/** Below the ports that any of the systems hands out by itself. */
const FIRST_PORT = 20_000;
const BLOCKS = 1200;

/** The first of ten ports on which nothing listens. `taken` has the first of each other worktree. */
export async function choosePorts(taken: number[]): Promise<number | undefined> {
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

function isInUse(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', (error: NodeJS.ErrnoException) => resolve(error.code === 'EADDRINUSE'));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(false)));
  });
}

export function portVariables(worktree: Pick<Worktree, 'port'> | undefined): Environment {
  return worktree?.port ? { BELAY_PORT: String(worktree.port) } : {};
}
