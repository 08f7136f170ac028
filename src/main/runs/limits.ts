import { type Access, describeAccess, isWithin, narrowest } from '../../shared/access.ts';
import type { CallerRecord } from '../../shared/caller.ts';
import type { RunSummary } from '../../shared/run.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Caller } from '../callers/caller.ts';
import { RIGHTS } from '../callers/rights.ts';
import { isInside } from '../machines/paths/folders.ts';
import type { Reach as ProjectReach, Projects } from '../projects/projects.ts';

type Reach = Pick<RunSummary, 'cwd' | 'target' | 'options'>;

/**
 * `levels` are those of the run's projects. `clientCeilings` wins over them, and goes by the name that a client gives.
 * A paired device also names itself, but is no client.
 */
export function ceilingOf(
  { clientCeilings, ceiling }: Settings,
  { name, kind }: Pick<CallerRecord, 'name' | 'kind'>,
  levels: (Access | undefined)[],
): Access {
  const own = kind !== 'device' && Object.hasOwn(clientCeilings, name) ? clientCeilings[name] : undefined;
  return own ?? narrowest(levels.map((level) => level ?? ceiling));
}

/**
 * Whose ceiling holds when `caller` continues the run. Before its first turn a run's access is only a wish, perhaps a
 * denied one, which a message or a hand-off from the window must not grant in passing.
 */
export function answerableFor({ progress, starter }: RunSummary, caller: Caller): Caller {
  const isOnlyAsked = progress.turns === 0 && caller.rights.has('exceedCeiling') && starter.kind !== 'window';
  return isOnlyAsked ? { ...caller, ...starter, rights: RIGHTS.program } : caller;
}

/** An agent gets no more through another run than it has itself, and no person is asked to make an exception. */
export function checkWithinParent(child: Reach, parent: RunSummary): void {
  const [wanted, held] = [child.options.access, parent.options.access];
  checkLevelWithin(wanted, parent);
  if (parent.target && child.target !== parent.target) {
    throw new Error(`Run ${parent.id} works on ${parent.target}, and can delegate only there. Set target to that.`);
  }
  const allowed = child.target === parent.target ? [parent.cwd, ...parent.options.addDirs] : [];
  const outside = unaskedOutside(wanted, [child.cwd, ...child.options.addDirs], held, allowed);
  if (outside) {
    throw new Error(
      `Run ${parent.id} cannot delegate unasked work in ${outside}, outside its own folders. Use approvals "ask".`,
    );
  }
}

export function checkLevelWithin(wanted: Access, { id, options: { access: held } }: RunSummary): void {
  if (isWithin(wanted, held)) return;
  throw new Error(
    `Run ${id} (${describeAccess(held)}) cannot delegate with more access than its own (${describeAccess(wanted)}). Ask for the same or less.`,
  );
}

/** One of `folders` in which a delegated run would work unasked, though its parent, at the level `held`, could not. */
function unaskedOutside(wanted: Access, folders: string[], held: Access, allowed: string[]): string | undefined {
  if (wanted.approvals === 'ask' || held.sandbox === 'danger-full-access') return undefined;
  return folders.find((path) => !allowed.some((own) => isInside(path, own)));
}

/** Whether a run that `parent` delegates may have this level. A worktree counts as its project's folder. */
export function mayDelegate(access: Access, child: ProjectReach, parent: RunSummary, projects: Projects): boolean {
  const held = parent.options.access;
  const allowed = child.target === parent.target ? projects.foldersOf(parent) : [];
  return isWithin(access, held) && !unaskedOutside(access, projects.foldersOf(child), held, allowed);
}

export function checkDepth(ancestors: number[], maxDepth: number): void {
  if (ancestors.length <= maxDepth) return;
  throw new Error(`Delegation is limited to a depth of ${maxDepth} (maxDepth in Settings). Do this task yourself.`);
}
