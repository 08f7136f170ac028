import type { WorktreePlace } from '../../../shared/changes.ts';
import type { RuleDraft } from '../../../shared/rule.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { realPath } from '../../machines/paths/real-paths.ts';
import { copyOf } from '../../projects/worktrees/folder.ts';

/**
 * Rules name the user's folders. In a worktree they hold for its copy of those folders.
 * A denial also still guards the original, while an allowance does not reach back into it.
 */
export function rulesInWorktree<R extends RuleDraft>(
  rules: readonly R[],
  worktree: WorktreePlace,
  target?: string,
): R[] {
  // The disk at hand is not a target's.
  const real = (folder: string): string | null => (target ? folder : realPath(folder));
  function moved<Part extends RuleDraft['match'] | RuleDraft['scope']>(part: Part): Part {
    if (!('folder' in part)) return part;
    return { ...part, folder: copyOf(real(part.folder) ?? part.folder, worktree) ?? part.folder };
  }
  // Worktrees lie in the data folder, so a rule for the home folder would cover them whatever their project.
  const isByAccident = (part: RuleDraft['match'] | RuleDraft['scope']): boolean => {
    const folder = 'folder' in part ? real(part.folder) : null;
    return folder !== null && folder !== worktree.path && isInside(worktree.path, folder);
  };
  return rules.flatMap((rule) => {
    const copy = { ...rule, match: moved(rule.match), scope: moved(rule.scope) };
    if (rule.effect === 'deny') return [rule, copy];
    return isByAccident(copy.match) || isByAccident(copy.scope) ? [] : [copy];
  });
}
