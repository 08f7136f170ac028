import type { WorktreePlace } from '../../../shared/changes.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';

export function worktreesFolder(keptFolder: string): string {
  return pathStyle(keptFolder).join(keptFolder, 'worktrees');
}

/** What stands in a worktree for a folder of the user's, which may lie above the project or in it. */
export function copyOf(folder: string, { path, project }: WorktreePlace): string | undefined {
  const { join, relative } = pathStyle(path);
  if (isInside(project, folder)) return path;
  return isInside(folder, project) && !isInside(folder, path) ? join(path, relative(project, folder)) : undefined;
}

/** The top of the worktree of Belay's in which a folder lies. `keptFolder` is that of the folder's machine. */
export function worktreeHolding(folder: string, keptFolder: string): string | undefined {
  const parent = worktreesFolder(keptFolder);
  const { join, relative, sep } = pathStyle(parent);
  if (folder === parent || !isInside(folder, parent)) return undefined;
  return join(parent, relative(parent, folder).split(sep)[0] ?? '');
}
