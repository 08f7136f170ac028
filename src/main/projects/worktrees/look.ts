import type { Worktree } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import type { Checkpoints, Site } from '../checkpoints/checkpoints.ts';
import { LOOK_MS } from '../checkpoints/open-turn.ts';
import { openRefs } from '../git/checkout.ts';
import { compareWithCommit } from '../git/compare.ts';
import { listIgnored } from '../git/ignored.ts';
import { takeSnapshot, versionOf } from '../git/snapshot.ts';
import { updateUnderWay } from '../landing/open-update.ts';
import { followBase } from './base.ts';
import { settleIndex } from './fresh-index.ts';
import type { Ledger } from './ledger.ts';
import { findProject } from './lifecycle.ts';
import { withoutCopies } from './ready/copies.ts';

/** Records all that differs in a worktree from its base. */
export function lookAtWorktree(
  run: RunSummary,
  worktree: Worktree,
  site: Site,
  { checkpoints, ledger }: { checkpoints: Checkpoints; ledger: Ledger },
): Promise<void> {
  return checkpoints.withFiles(site, LOOK_MS, async (files) => {
    const { git, head } = files;
    await settleIndex(files);
    const update = await updateUnderWay(site.session.machine.files, worktree);
    // What an update has brought in so far is not the agent's work.
    const refs = update === 'merge' ? await openRefs(site.session, site.checkout) : null;
    const tip = (await refs?.resolve('MERGE_HEAD')) ?? head;
    const project = tip && tip !== worktree.base ? await findProject(site.session, worktree) : null;
    const base = tip && project ? await followBase(site.session, project, worktree, tip) : worktree.base;
    // It may yet be aborted, and the stored base never moves back.
    if (!update && base !== worktree.base) ledger.updateWorktree(worktree.path, { base });
    const [snapshot, ignored] = await Promise.all([
      takeSnapshot(files, { maySkip: () => true }),
      // Listing ignored files walks all of node_modules, which is too slow to repeat every few seconds of a turn.
      isResting(run.status)
        ? listIgnored(git).then((all) => withoutCopies(site.session.machine.files, worktree, all))
        : undefined,
    ]);
    const state = { turn: 0, from: base, tree: versionOf(snapshot), ignored };
    const { applied } = ledger.worktreeAt(worktree.path) ?? worktree;
    const isCurrent = applied?.version === state.tree;
    if (applied && applied.isCurrent !== isCurrent) {
      ledger.updateWorktree(worktree.path, { applied: { ...applied, isCurrent } });
    }
    await ledger.record(run, state, snapshot.problems, () => compareWithCommit(git, base, snapshot));
  });
}
