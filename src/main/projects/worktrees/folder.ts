import { join, relative, sep } from 'node:path';
import type { WorktreePlace } from '../../../shared/changes.ts';
import { isInside } from '../../machines/paths/folders.ts';

export function worktreesFolder(dataFolder: string): string {
  return join(dataFolder, 'worktrees');
}

/** What stands in a worktree for a folder of the user's, which may lie above the project or in it. */
export function copyOf(folder: string, { path, project }: WorktreePlace): string | undefined {
  if (isInside(project, folder)) return path;
  return isInside(folder, project) && !isInside(folder, path) ? join(path, relative(project, folder)) : undefined;
}

/** The top of the worktree of Belay's in which a folder on this computer lies. */
export function worktreeHolding(folder: string, dataFolder: string): string | undefined {
  const parent = worktreesFolder(dataFolder);
  if (folder === parent || !isInside(folder, parent)) return undefined;
  return join(parent, relative(parent, folder).split(sep)[0] ?? '');
}
