import { nameFiles, type Worktree } from '../../../shared/changes.ts';
import type { Run } from '../../../shared/run.ts';
import { hasEnded } from '../../../shared/run-status.ts';
import { openRefs } from '../git/checkout.ts';
import type { GitSession } from '../git/session.ts';
import { discard, type Parts } from '../review/closing.ts';
import { findUnapplied } from '../worktrees/applied.ts';
import { checkRemovable } from '../worktrees/landing.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';
import { listOwnIgnored } from '../worktrees/ready/copies.ts';
import { tidyArchives } from './disk.ts';
import { readUncommitted } from './plan.ts';

export type RemovalParts = Parts & { history: { sync(): Promise<unknown> } };

export async function removeRun(parts: RemovalParts, run: Run): Promise<void> {
  const { runs, store, projects } = parts;
  const { id, worktree } = run;
  const takesWorktree = worktree !== undefined && store.holdsOpenWorktree(id);
  const live = (takesWorktree ? store.inWorktree(worktree.path) : [run]).find(({ status }) => !hasEnded(status));
  if (live) {
    throw new Error(
      `Run ${live.id}${live.id === id ? '' : ', in the same worktree,'} is live. Run "belay stop ${live.id}" first.`,
    );
  }
  // Its process may still be on its way out.
  await runs.halt([id], 'Removed.');
  if (takesWorktree) await discard(parts, run, { check: (session, now) => checkLanded(session, id, now) });
  // History keeps the conversation, and would otherwise have it only as far as it last looked.
  await parts.history.sync();
  runs.forget([run]);
  // A target that is out of reach is tidied when it is next connected to.
  const machine = await parts.machines.get(run.target).catch(() => null);
  if (!machine) return;
  void projects.checkpoints.tidy(machine);
  await tidyArchives(parts, machine);
}

async function checkLanded(session: GitSession, id: number, worktree: Worktree): Promise<void> {
  const refusal = `Run ${id} has work that has not landed`;
  const remedy = 'Apply, keep or discard it in the window first.';
  if (!(await session.machine.files.kindOf(worktree.path))) {
    throw new Error(`${worktree.path} is gone, but its branch may hold work. Keep or discard it in the window first.`);
  }
  await checkRemovable(session, worktree, () => true);
  const ignored = await listOwnIgnored(session, worktree);
  if (ignored.length > 0) throw new Error(`${refusal}, in what Git ignores: ${nameFiles(ignored)}. ${remedy}`);
  const refs = await openRefs(session, checkoutOf(worktree));
  const tip = `refs/heads/${worktree.branch}`;
  if ((await refs.resolve(tip)) && !(await refs.isAncestor(tip, 'HEAD'))) {
    throw new Error(`${refusal}, in commits on ${worktree.branch}. ${remedy}`);
  }
  const { pullRequest } = worktree;
  const isMerged = pullRequest?.state === 'merged' && (await refs.isAncestor('HEAD', pullRequest.head));
  if (isMerged && (await readUncommitted(session, worktree)).length === 0) return;
  const unapplied = await findUnapplied(session, worktree);
  if (unapplied?.length) throw new Error(`${refusal}, in ${nameFiles(unapplied)}. ${remedy}`);
}
