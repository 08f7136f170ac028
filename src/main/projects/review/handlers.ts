import type { HandlersOf } from '../../callers/handlers.ts';
import { realFolder } from '../../machines/paths/folders.ts';
import { openFiles } from '../git/checkout.ts';
import { withGit } from '../git/session.ts';
import { readStatus } from '../git/status.ts';
import { findStart } from '../worktrees/lifecycle.ts';
import { apply, discard, keep, type Parts } from './closing.ts';

export function reviewHandlers(parts: Parts): HandlersOf<'changes' | 'worktrees'> {
  const { runs, machines } = parts;
  const { tracker, ledger, changeStore } = parts.worktrees;
  return {
    async 'changes.get'({ id, fresh }, { kind }) {
      if (fresh && kind === 'window') await tracker.refresh(runs.get({ id }));
      const behind = !(await tracker.catchUp(runs.get({ id })));
      const { sets, overlaps } = ledger.review(runs.get({ id }));
      const open = tracker.openTurn(id);
      return { sets: sets.map((set) => (set.turn === open ? { ...set, problem: null } : set)), overlaps, behind };
    },
    'changes.diff'({ id, turn, path }) {
      const diff = changeStore.diff(runs.get({ id }), turn, path);
      if (diff === undefined) throw new Error(`${path} is not among the changes of run ${id}.`);
      return diff;
    },
    'changes.markSeen': ({ id }) =>
      void runs.edit(id, ({ changes }) => changes && Object.assign(changes, { seen: true })),

    'worktrees.preview': ({ cwd }) =>
      withGit(machines.local, async (session) => {
        const { checkout } = await findStart(session, realFolder(cwd, 'The folder'));
        const { present, gone, repositories } = await readStatus(await openFiles(session, checkout));
        return { uncommitted: new Set([...present, ...gone, ...repositories]).size };
      }),
    'worktrees.apply': ({ id, tree }) => apply(parts, runs.get({ id }), tree),
    'worktrees.keep': ({ id }) => keep(parts, runs.get({ id })),
    'worktrees.discard': ({ id }) => discard(parts, runs.get({ id })),
    'worktrees.compare'({ agents, request }, caller) {
      const requests = agents.map((agent) => ({ ...request, ...agent, isolation: 'worktree' as const }));
      return runs.startComparison(requests, caller);
    },
  };
}
