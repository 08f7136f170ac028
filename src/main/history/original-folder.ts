import type { WorktreePlace } from '../../shared/changes.ts';
import { isInside } from '../machines/paths/folders.ts';

/** For a path in a run's worktree, the same place in the user's checkout. History files such a run under that. */
export function originalFolder(path: string, { worktree }: { worktree?: WorktreePlace }): string | undefined {
  return worktree && isInside(path, worktree.path) ? worktree.project + path.slice(worktree.path.length) : undefined;
}
