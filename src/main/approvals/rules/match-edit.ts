import { statSync } from 'node:fs';
import type { FileChange } from '../../../shared/approval.ts';
import type { RuleDraft } from '../../../shared/rule.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { mayLeadInto, placesOf, realPath } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { belowWorktree, hasProtectedName, includesProtected } from './protected-paths.ts';

export function pathsOf(changes: FileChange[]): string[] {
  return changes.flatMap(({ path, movedTo }) => (movedTo === undefined ? [path] : [path, movedTo]));
}

export function ruleForEdit<R extends RuleDraft>(
  rules: R[],
  changes: FileChange[],
  context: RuleContext,
): R | undefined {
  const paths = pathsOf(changes);
  const denial = rules.find(
    ({ effect, match }) =>
      effect === 'deny' && match.kind === 'edits' && paths.some((path) => mayLeadInto(match.folder, path)),
  );
  if (denial) return denial;

  const places = [...new Set(paths.flatMap(placesOf))];
  if (places.length === 0 || !places.every((place) => place !== null)) return undefined;
  const allowance = rules.find(({ effect, match }) => {
    const folder = effect === 'allow' && match.kind === 'edits' && realPath(match.folder);
    return folder && places.every((place) => isInside(place, folder));
  });
  const isProtected = (path: string): boolean => hasProtectedName(belowWorktree(path, context));
  if (!allowance || paths.some(isProtected) || !places.every(isLoneFile)) return undefined;
  return includesProtected(places, context) ? undefined : allowance;
}

/** Whether a path is one file with one name. A folder may hold protected files, and a hard link may be one of them. */
function isLoneFile(path: string): boolean {
  try {
    const entry = statSync(path, { throwIfNoEntry: false });
    return !entry || (entry.isFile() && entry.nlink === 1);
  } catch {
    return false;
  }
}
