import { type Access, describeAccess, isWithin } from '../../shared/access.ts';
import type { CallerRecord } from '../../shared/caller.ts';
import type { RunSummary } from '../../shared/run.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Caller } from '../callers/caller.ts';
import { RIGHTS } from '../callers/rights.ts';
import { isInside } from '../machines/paths/folders.ts';

type Reach = Pick<RunSummary, 'cwd' | 'target' | 'options'>;

/** `clientCeilings` goes by the name that a client gives. */
export function ceilingOf({ clientCeilings, ceiling }: Settings, { name }: Pick<CallerRecord, 'name'>): Access {
  return (Object.hasOwn(clientCeilings, name) ? clientCeilings[name] : undefined) ?? ceiling;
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
  if (!isWithin(wanted, held)) {
    throw new Error(
      `Run ${parent.id} (${describeAccess(held)}) cannot delegate with more access than its own (${describeAccess(wanted)}). Ask for the same or less.`,
    );
  }
  if (parent.target && child.target !== parent.target) {
    throw new Error(`Run ${parent.id} works on ${parent.target}, and can delegate only there. Set target to that.`);
  }
  if (wanted.approvals === 'ask' || held.sandbox === 'danger-full-access') return;
  const allowed = child.target === parent.target ? [parent.cwd, ...parent.options.addDirs] : [];
  const outside = [child.cwd, ...child.options.addDirs].find((path) => !allowed.some((own) => isInside(path, own)));
  if (outside) {
    throw new Error(
      `Run ${parent.id} cannot delegate unasked work in ${outside}, outside its own folders. Use approvals "ask".`,
    );
  }
}

export function checkDepth(ancestors: number[], maxDepth: number): void {
  if (ancestors.length <= maxDepth) return;
  throw new Error(`Delegation is limited to a depth of ${maxDepth} (maxDepth in Settings). Do this task yourself.`);
}
