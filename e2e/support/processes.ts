import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import type { World } from '../../test/support/world.ts';

function environments(): [pid: number, text: string][] {
  if (process.platform !== 'linux') {
    const lines = execFileSync('ps', ['-axEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 1 << 28 });
    return lines.split('\n').map((line) => [Number.parseInt(line, 10), line]);
  }
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid): [number, string][] => {
      try {
        // Chromium overwrites its environment with its title, but names its profile in its arguments.
        return [[Number(pid), ['environ', 'cmdline'].map((file) => readFileSync(`/proc/${pid}/${file}`)).join()]];
      } catch {
        return [];
      }
    });
}

/** The processes that were started in this world, known by its unique folder. */
export function processesOf(world: World): number[] {
  return environments()
    .filter(([, text]) => text.includes(world.root))
    .map(([pid]) => pid);
}

export function isAlive(pid: number): boolean {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}
