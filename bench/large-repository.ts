import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../test/support/world.ts';
import { makeRepository } from '../test/worktrees/repository.ts';

export const sourcePath = (index: number) => `packages/p${index % 40}/src/m${index % 1000}/file-${index}.ts`;

/** Makes the world's project a repository in mid-work: ten changed files, and an untracked one of 100 MB. */
export async function makeLargeRepository(world: World, size = 20_000) {
  const text = (index: number) => `export const value${index} = ${index};\n`.repeat(20);
  const repository = makeRepository(world, {});
  const { git, write } = repository;
  for (let index = 0; index < size; index++) write(sourcePath(index), text(index));
  git('-c', 'core.bigFileThreshold=1', 'add', '.');
  git('commit', '--quiet', '--message=Start');
  for (let index = 0; index < 10; index++) write(sourcePath(index), `${text(index)}// changed\n`);
  write('dump.sql', 'INSERT 1;\n'.repeat(10_000_000));
  // Git reads each file again that is as new as its index.
  await sleep(2000);
  git('status', '--short');
  return repository;
}
