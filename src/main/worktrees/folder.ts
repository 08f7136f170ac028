import { join, relative, sep } from 'node:path';
import { isInside } from '../folders.ts';

export function worktreesFolder(dataFolder: string): string {
  return join(dataFolder, 'worktrees');
}

/** The top of the worktree of Belay's in which a folder on this computer lies. */
export function worktreeHolding(folder: string, dataFolder: string): string | undefined {
  const parent = worktreesFolder(dataFolder);
  if (folder === parent || !isInside(folder, parent)) return undefined;
  return join(parent, relative(parent, folder).split(sep)[0] ?? '');
}
