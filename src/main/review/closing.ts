import { existsSync } from 'node:fs';
import type { ApplyResult, Worktree, WorktreeState } from '../../shared/changes.ts';
import { messageOf } from '../../shared/failure.ts';
import { isResting, type Run } from '../../shared/run.ts';
import type { Changes } from '../api/changes.ts';
import { withGit } from '../git/session.ts';
import { isInside } from '../paths/folders.ts';
import type { RunService } from '../runs/service.ts';
import type { TurnQueue } from '../runs/turn-queue.ts';
import type { RunStore } from '../store/run-store.ts';
import type { Machines } from '../targets/machines.ts';
import type { TerminalService } from '../terminals/service.ts';
import type { Worktrees } from '../worktrees/index.ts';
import { applyWorktree, commitWorktree, removeWorktree } from '../worktrees/lifecycle.ts';
import { fateOf } from '../worktrees/placement.ts';

export interface Parts {
  runs: RunService;
  store: RunStore;
  queue: TurnQueue;
  changes: Changes;
  machines: Machines;
  terminals: TerminalService;
  worktrees: Worktrees;
}

/** A run that has just ended holds its folder until its process has gone. */
const LOCK_PATIENCE_MS = 2000;

// The three ends of a worktree. Only a person chooses one; nothing else ever removes a worktree.

export function apply(parts: Parts, run: Run, tree: string): Promise<ApplyResult> {
  const { queue, changes, machines, worktrees } = parts;
  return closing(parts, run, 'refuse', async (worktree) => {
    const { project } = worktree;
    await changes.until('host', () => queue.writerIn(project) === undefined, LOCK_PATIENCE_MS);
    const writer = queue.writerIn(project);
    if (writer) throw new Error(`Run ${writer} is writing in ${project}. Apply when its turn has ended, or stop it.`);
    const conflicts = await queue.whileReserved(project, 'changes are being applied', async () => {
      await worktrees.tracker.settledIn({ cwd: project });
      return withGit(machines.local, (session) => applyWorktree(session, worktree, tree));
    });
    if (conflicts.length === 0) await finish(parts, worktree, 'applied');
    return { conflicts };
  });
}

export function keep(parts: Parts, run: Run): Promise<void> {
  return closing(parts, run, 'refuse', async (worktree) => {
    if (existsSync(worktree.path)) {
      await withGit(parts.machines.local, (session) => commitWorktree(session, worktree, run.title));
    }
    await finish(parts, worktree, 'kept');
  });
}

export function discard(parts: Parts, run: Run): Promise<void> {
  return closing(parts, run, 'stop', async (worktree) => {
    await withGit(parts.machines.local, (session) => removeWorktree(session, worktree, { keepBranch: false }));
    parts.worktrees.ledger.updateWorktree(worktree.path, { state: 'discarded', overlaps: [] });
  });
}

/** Runs `work` once nothing can write in the worktree any more, and its record is up to date. */
async function closing<T>(
  { runs, store, terminals, worktrees: { placement, tracker } }: Parts,
  { id, worktree }: Run,
  ifBusy: 'refuse' | 'stop',
  work: (worktree: Worktree) => Promise<T>,
): Promise<T> {
  if (!worktree) throw new Error(`Run ${id} has no worktree.`);
  if (worktree.state !== 'open' && !(worktree.state === 'planned' && ifBusy === 'stop')) {
    throw new Error(`Run ${id} has no open worktree: ${fateOf(worktree) ?? 'it has not started'}.`);
  }
  return placement.whileClosing(worktree, async () => {
    const sharers = store.inWorktree(worktree.path);
    const busy = sharers.find(({ status }) => !isResting(status));
    if (busy && ifBusy === 'refuse') throw new Error(`Run ${busy.id} is still working there. Wait for it, or stop it.`);
    const terminal = terminals
      .list()
      .find(({ cwd, target, exit }) => !target && exit === null && isInside(cwd, worktree.path));
    if (terminal) throw new Error(`The terminal “${terminal.title}” is open in that worktree. Close it first.`);
    await runs.halt(
      sharers.map((sharer) => sharer.id),
      'Stopped because its worktree was discarded.',
    );
    await placement.made(worktree);
    const current = runs.get({ id });
    await tracker.refresh(current);
    return work(current.worktree ?? worktree);
  });
}

/** The state goes first: the work is safe by now, whatever becomes of the folder. */
async function finish({ machines, worktrees }: Parts, worktree: Worktree, state: WorktreeState): Promise<void> {
  worktrees.ledger.updateWorktree(worktree.path, { state, overlaps: [] });
  const keepBranch = state === 'kept';
  await withGit(machines.local, (session) => removeWorktree(session, worktree, { keepBranch })).catch(
    (error: unknown) => {
      throw new Error(`The work was ${state}, but ${worktree.path} could not be removed: ${messageOf(error)}`);
    },
  );
}
