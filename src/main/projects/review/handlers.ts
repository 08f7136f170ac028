import type { DisplacedRef } from '../../../shared/changes.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import { realFolderOn } from '../../machines/machine.ts';
import { findCheckout, openFiles, openRefs } from '../git/checkout.ts';
import { restore, unpin } from '../git/displaced-refs.ts';
import { withGit } from '../git/session.ts';
import { readStatus } from '../git/status.ts';
import { undoHandlers } from '../undo/handlers.ts';
import { describeUndo } from '../undo/news.ts';
import type { UndoService } from '../undo/service.ts';
import { checkoutBranch } from '../worktrees/landing.ts';
import { findStart } from '../worktrees/lifecycle.ts';
import { apply, discard, inGit, keep, type Parts, reopen } from './closing.ts';
import { diffHandlers } from './diff-handlers.ts';

export function reviewHandlers(
  parts: Parts & { undo: UndoService },
): HandlersOf<'diffs' | 'undo' | 'projects' | 'changes' | 'worktrees'> {
  const { runs, machines } = parts;
  const { projects, checkpoints, tracker, ledger, changeStore, undoStore } = parts.projects;
  return {
    ...diffHandlers(parts),
    ...undoHandlers(parts.undo, (id) => runs.refreshChecks([runs.get({ id })])),

    'projects.list': () => projects.list(),

    async 'changes.get'({ id, fresh }, { kind }) {
      const looks = fresh && kind === 'window';
      if (looks) await tracker.refresh(runs.get({ id }));
      const behind = !(await tracker.catchUp(runs.get({ id }), 'changes'));
      const { worktree, options } = runs.get({ id });
      const onlyReads =
        worktree && options.access.sandbox === 'read-only' && (await checkpoints.ofRun(id)).length === 0;
      const branch =
        looks && worktree?.state === 'open'
          ? await inGit(parts, worktree, (session) => checkoutBranch(session, worktree)).catch(() => undefined)
          : undefined;
      const { sets, overlaps } = ledger.review(runs.get({ id }));
      const open = tracker.openTurn(id);
      const undos = undoStore.ofRun(id).filter(({ inEffect }) => inEffect);
      return {
        sets: sets.map((set) => (set.turn === open ? { ...set, problem: null } : set)),
        overlaps,
        behind,
        undone: undos.length > 0 ? undos.map(describeUndo) : undefined,
        areOthers: onlyReads || undefined,
        checkoutBranch: branch,
      };
    },
    'changes.diff'({ id, turn, path }) {
      const diff = changeStore.diff(runs.get({ id }), turn, path);
      if (diff === undefined) throw new Error(`${path} is not among the changes of run ${id}.`);
      return diff;
    },
    async 'changes.checkpoints'({ id }) {
      await tracker.catchUp(runs.get({ id }));
      return checkpoints.ofRun(id);
    },
    'changes.markSeen': ({ id }) =>
      void runs.edit(id, ({ changes }) => changes && Object.assign(changes, { seen: true })),
    async 'changes.settleRef'({ id, ref, commit, restore: restores }) {
      const { displacedRefs = [], cwd, worktree, target } = runs.get({ id });
      const isIt = (each: DisplacedRef): boolean => each.ref === ref && each.commit === commit;
      const displaced = displacedRefs.find(isIt);
      if (!displaced) throw new Error('That has already been restored or dismissed.');
      const folder = worktree?.project ?? cwd;
      await withGit(await machines.get(target), async (session) => {
        const checkout = await findCheckout(session, folder);
        if (!checkout && restores) throw new Error(`${folder} is no longer in a Git repository.`);
        if (!checkout) return;
        const git = await openRefs(session, checkout);
        if (restores) await restore(git, displaced);
        if (!displacedRefs.some((each) => each.commit === commit && !isIt(each))) await unpin(git, id, displaced);
      });
      runs.edit(id, (run) => Object.assign(run, { displacedRefs: run.displacedRefs?.filter((each) => !isIt(each)) }));
    },

    'worktrees.preview': async ({ cwd, target }) =>
      withGit(await machines.getAny(target), async (session) => {
        const { checkout } = await findStart(session, await realFolderOn(session.machine, cwd, 'The folder'));
        const { git } = await openFiles(session, checkout);
        const { present, gone, repositories } = await readStatus(git);
        return { uncommitted: new Set([...present, ...gone, ...repositories]).size };
      }),
    'worktrees.apply': ({ id, ...choice }) => apply(parts, runs.get({ id }), choice),
    'worktrees.keep': ({ id, ...choice }) => keep(parts, runs.get({ id }), choice),
    'worktrees.discard': ({ id, forGood }) => discard(parts, runs.get({ id }), { forGood }),
    'worktrees.restore': ({ id }) => reopen(parts, runs.get({ id })),
    'worktrees.compare'({ agents, request }, caller) {
      const requests = agents.map((agent) => ({ ...request, ...agent, isolation: 'worktree' as const }));
      return runs.startComparison(requests, caller);
    },
  };
}
