import { execFile } from 'node:child_process';
import { builtScript } from '../../src/main/installation.ts';
import type { World } from '../support/world.ts';

/** Runs a program from the world's PATH to its end, with no terminal. */
export function run(world: World, file: string, args: string[], input = '') {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const env = { ...world.env, PWD: world.project };
    const child = execFile(file, args, { env, cwd: world.project }, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
    world.onDispose(() => child.kill());
  });
}

/** The built command. */
export const belay = (world: World, ...args: string[]) => run(world, 'node', [builtScript('belay'), ...args]);
