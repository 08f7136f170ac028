import type { ApplyResult, Worktree, WorktreeState } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import { isResting, type Run, type StartRequest } from '../../../shared/run.ts';
import type { TerminalInfo } from '../../../shared/terminal.ts';
import type { Caller } from '../../callers/caller.ts';
import type { Machines } from '../../machines/machines.ts';
import { isInside } from '../../machines/paths/folders.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { RunStore } from '../../storage/run-store.ts';
import { type GitSession, withGit } from '../git/session.ts';
import type { ProjectServices } from '../index.ts';
import { applyWorktree, checkRemovable, commitWorktree } from '../worktrees/landing.ts';
import { removeWorktree } from '../worktrees/lifecycle.ts';
import { fateOf } from '../worktrees/placement.ts';
import { type LockParts, whileLocked } from './folder-lock.ts';

/** Runs and terminals are built on projects, so only what is needed of them is named here. */
export interface Parts extends LockParts {
  runs: {
    get(ref: { id: number }): Run;
    edit(id: number, change: (run: Run) => void): Run;
    halt(ids: number[], message: string): Promise<void>;
    startComparison(requests: StartRequest[], caller: Caller): Promise<Run[]>;
  };
  store: RunStore;
  machines: Machines;
  terminals: { list(): TerminalInfo[] };
  redactor: Redactor;
  projects: ProjectServices;
}

// The three ends of a worktree. Only a person chooses one; nothing else ever removes a worktree.

interface Choice {
  /** The ignored files that may go, as the person was shown them. */
  deleting: string[];
}

export function apply(
  parts: Parts,
  run: Run,
  choice: Choice & { tree: string; onto?: string | null },
): Promise<ApplyResult> {
  return closing(parts, run, 'refuse', async (worktree) => {
    const { project } = worktree;
    const conflicts = await whileLocked(parts, project, 'changes are being applied', async () => {
      if ((await removableVersion(parts, worktree, choice)) !== choice.tree) {
        throw new Error('The worktree has changed since it was shown. Look again, then apply.');
      }
      return inGit(parts, (session) => applyWorktree(session, worktree, choice.onto));
    });
    if (conflicts.length === 0) await finish(parts, worktree, 'applied', choice, choice.tree);
    return { conflicts };
  });
}

export function keep(parts: Parts, run: Run, choice: Choice): Promise<void> {
  return closing(parts, run, 'refuse', async (worktree) => {
    const version = await removableVersion(parts, worktree, choice);
    if (version) await inGit(parts, (session) => commitWorktree(session, worktree, run.title));
    await finish(parts, worktree, 'kept', choice, version);
  });
}

export function discard(parts: Parts, run: Run): Promise<void> {
  return closing(parts, run, 'stop', async (worktree) => {
    await inGit(parts, (session) => removeWorktree(session, worktree, { keepBranch: false }));
    parts.projects.ledger.updateWorktree(worktree.path, { state: 'discarded', overlaps: [] });
  });
}

/** Runs `work` once no turn can begin in the worktree any more, and its record is up to date. */
async function closing<T>(
  parts: Parts,
  { id, worktree }: Run,
  ifBusy: 'refuse' | 'stop',
  work: (worktree: Worktree) => Promise<T>,
): Promise<T> {
  const { runs, store, terminals } = parts;
  const { placement, tracker } = parts.projects;
  if (!worktree) throw new Error(`Run ${id} has no worktree.`);
  if (worktree.state !== 'open' && !(worktree.state === 'planned' && ifBusy === 'stop')) {
    throw new Error(`Run ${id} has no open worktree: ${fateOf(worktree) ?? 'it has not started'}.`);
  }
  return placement.whileClosing(worktree, async () => {
    const busy = store.inWorktree(worktree.path).find(({ status }) => !isResting(status));
    if (busy && ifBusy === 'refuse') throw new Error(`Run ${busy.id} is still working there. Wait for it, or stop it.`);
    const terminal = terminals
      .list()
      .find(({ cwd, target, exit }) => !target && exit === null && isInside(cwd, worktree.path));
    if (terminal) throw new Error(`The terminal “${terminal.title}” is open in that worktree. Close it first.`);
    if (ifBusy === 'stop') await endRuns(parts, worktree, 'discarded');
    await placement.made(worktree);
    await tracker.refresh(runs.get({ id }));
    return work(runs.get({ id }).worktree ?? worktree);
  });
}

function inGit<T>({ machines, projects }: Parts, work: (session: GitSession) => Promise<T>): Promise<T> {
  return withGit(machines.local, work, projects.checkpoints.memory);
}

function endRuns({ runs, store }: Parts, { path }: Worktree, state: WorktreeState): Promise<void> {
  const ids = store.inWorktree(path).map(({ id }) => id);
  return runs.halt(ids, `Stopped because its worktree was ${state}.`);
}

/** The version of the worktree's files, or `null` if it was deleted by hand. Throws if deleting it would lose work. */
async function removableVersion(parts: Parts, worktree: Worktree, { deleting }: Choice): Promise<string | null> {
  const { machines, redactor } = parts;
  if (!(await machines.local.files.kindOf(worktree.path))) return null;
  const agreed = new Set(deleting);
  return inGit(parts, (session) => checkRemovable(session, worktree, (path) => agreed.has(redactor.text(path))));
}

/** Idle runs are ended only now, so that a refusal leaves them be. `landed` is the version whose work is safe. */
async function finish(
  parts: Parts,
  worktree: Worktree,
  state: WorktreeState,
  choice: Choice,
  landed: string | null,
): Promise<void> {
  await endRuns(parts, worktree, state);
  // A command in the background of one of them may have written until now.
  if ((await removableVersion(parts, worktree, choice).catch(() => undefined)) !== landed) {
    throw new Error(`The work was ${state}, but the worktree has changed since, so it stays open. Look again.`);
  }
  // The state goes first: the work is safe, whatever becomes of the folder.
  parts.projects.ledger.updateWorktree(worktree.path, { state, overlaps: [] });
  const keepBranch = state === 'kept';
  await inGit(parts, (session) => removeWorktree(session, worktree, { keepBranch })).catch((error: unknown) => {
    throw new Error(`The work was ${state}, but ${worktree.path} could not be removed: ${messageOf(error)}`);
  });
}
