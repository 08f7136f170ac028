import { existsSync } from 'node:fs';
import type { ApplyResult, Worktree, WorktreeState } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import { isResting, type Run, type StartRequest } from '../../../shared/run.ts';
import type { TerminalInfo } from '../../../shared/terminal.ts';
import type { Caller } from '../../callers/caller.ts';
import type { Topics } from '../../callers/topics.ts';
import type { Machines } from '../../machines/machines.ts';
import { isInside } from '../../machines/paths/folders.ts';
import type { RunStore } from '../../storage/run-store.ts';
import { withGit } from '../git/session.ts';
import type { Worktrees } from '../index.ts';
import { applyWorktree, commitWorktree, removeWorktree } from '../worktrees/lifecycle.ts';
import { fateOf } from '../worktrees/placement.ts';

/** Runs and terminals are built on projects, so only what is needed of them is named here. */
export interface Parts {
  runs: {
    get(ref: { id: number }): Run;
    edit(id: number, change: (run: Run) => void): Run;
    halt(ids: number[], message: string): Promise<void>;
    startComparison(requests: StartRequest[], caller: Caller): Promise<Run[]>;
  };
  store: RunStore;
  queue: {
    writerIn(folder: string): number | undefined;
    whileReserved<T>(folder: string, reason: string, work: () => Promise<T>): Promise<T>;
  };
  topics: Topics;
  machines: Machines;
  terminals: { list(): TerminalInfo[] };
  worktrees: Worktrees;
}

/** A run that has just ended holds its folder until its process has gone. */
const LOCK_PATIENCE_MS = 2000;

// The three ends of a worktree. Only a person chooses one; nothing else ever removes a worktree.

export function apply(parts: Parts, run: Run, tree: string): Promise<ApplyResult> {
  const { queue, topics, machines, worktrees } = parts;
  return closing(parts, run, 'refuse', async (worktree) => {
    const { project } = worktree;
    await topics.until('host', () => queue.writerIn(project) === undefined, LOCK_PATIENCE_MS);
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
