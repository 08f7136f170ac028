import type { ApplyResult, Worktree, WorktreeState } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import type { Run, StartRequest } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import type { TerminalInfo } from '../../../shared/terminal.ts';
import type { Caller } from '../../callers/caller.ts';
import type { Machines } from '../../machines/machines.ts';
import { isInside } from '../../machines/paths/folders.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { RunStore } from '../../storage/run-store.ts';
import { type GitSession, withGit } from '../git/session.ts';
import type { ProjectServices } from '../index.ts';
import { refuseOpenUpdate } from '../landing/open-update.ts';
import { applyWork, findUnapplied } from '../worktrees/applied.ts';
import { restoreArchive, saveArchive } from '../worktrees/archive.ts';
import { archiveFolder } from '../worktrees/archive-folder.ts';
import { checkDestination, checkRemovable, commitWorktree } from '../worktrees/landing.ts';
import { findProject, removeWorktree } from '../worktrees/lifecycle.ts';
import { fateOf } from '../worktrees/placement.ts';
import { type LockParts, whileLocked } from './folder-lock.ts';

/** Runs and terminals are built on projects, so only what is needed of them is named here. */
export interface Parts extends LockParts {
  runs: {
    get(ref: { id: number }): Run;
    edit(id: number, change: (run: Run) => void): Run;
    halt(ids: number[], message: string): Promise<void>;
    wait(id: number, timeoutMs: number, untilExit: boolean, caller: Caller): Promise<Run>;
    forget(runs: Run[]): void;
    refreshChecks(runs: Run[]): Promise<void>;
    messenger: { send(request: { id: number; prompt: string }, caller: Caller): Promise<Run> };
    startComparison(requests: StartRequest[], caller: Caller): Promise<Run[]>;
  };
  store: RunStore;
  machines: Machines;
  terminals: { list(): TerminalInfo[] };
  redactor: Redactor;
  projects: ProjectServices;
}

// Apply, and the two ways to archive a worktree. Only a person chooses one; nothing else ever removes a worktree.

interface Choice {
  /** The ignored files that may go, as the person was shown them. */
  deleting: string[];
}

/** Ends nothing: the worktree and its runs go on. */
export function apply(
  parts: Parts,
  run: Run,
  { tree, onto, bringBack }: { tree: string; onto?: string | null; bringBack?: boolean },
): Promise<ApplyResult> {
  return whileAtRest(parts, run, (worktree) =>
    whileLocked(parts, { cwd: worktree.project, target: worktree.target }, 'changes are being applied', () =>
      inGit(parts, worktree, async (session) => {
        await refuseOpenUpdate(session, worktree);
        if ((await checkRemovable(session, worktree, () => true)) !== tree) {
          throw new Error('The worktree has changed since it was shown. Look again, then apply.');
        }
        await checkDestination(session, worktree, onto);
        const { conflicts, commit } = await applyWork(session, worktree, bringBack);
        const applied = { commit, base: worktree.base, version: tree, isCurrent: true };
        if (conflicts.length === 0) parts.projects.ledger.updateWorktree(worktree.path, { applied });
        return { conflicts };
      }),
    ),
  );
}

export function keep(parts: Parts, run: Run, choice: Choice): Promise<void> {
  return whileAtRest(parts, run, async (worktree) => {
    refuseTerminals(parts, worktree);
    await inGit(parts, worktree, (session) => refuseOpenUpdate(session, worktree));
    const version = await removableVersion(parts, worktree, choice);
    if (version) await inGit(parts, worktree, (session) => commitWorktree(session, worktree, run.title));
    // Idle runs are ended only now, so that a refusal leaves them be.
    await endRuns(parts, worktree, 'kept');
    // A command in the background of one of them may have written until now.
    if ((await removableVersion(parts, worktree, choice).catch(() => undefined)) !== version) {
      throw new Error('The work was kept, but the worktree has changed since, so it stays open. Look again.');
    }
    await archive(parts, worktree, { keepBranch: true, forGood: false });
  });
}

interface Discarding {
  /** Saves nothing to restore it from. */
  forGood?: boolean;
  /** Throws to refuse. */
  check?(session: GitSession, worktree: Worktree): Promise<void>;
}

export async function discard(parts: Parts, run: Run, { forGood = false, check }: Discarding): Promise<void> {
  const before = run.worktree?.state === 'planned' ? run.worktree : openWorktreeOf(run);
  await parts.projects.placement.whileClosing(before, async () => {
    refuseTerminals(parts, before);
    await endRuns(parts, before, 'discarded');
    const worktree = await upToDate(parts, run.id, before);
    if (check) await inGit(parts, worktree, (session) => check(session, worktree));
    await archive(parts, worktree, { keepBranch: false, forGood: forGood || worktree.state === 'planned' });
  });
}

export async function reopen(parts: Parts, { id, worktree }: Run): Promise<void> {
  const { placement, tracker } = parts.projects;
  if (!worktree || ['planned', 'open'].includes(worktree.state)) throw new Error(`Run ${id} has no archived worktree.`);
  const { archive: saved } = worktree;
  if (!saved) throw new Error('That worktree was deleted for good, or archived too long ago to be restored.');
  await placement.whileClosing(worktree, async () => {
    const made = await inGit(parts, worktree, (session) => restoreArchive(session, worktree, saved));
    await placement.open(worktree.path, { ...made, archive: undefined });
  });
  await tracker.refresh(parts.runs.get({ id }));
}

export function openWorktreeOf({ id, worktree }: Run): Worktree {
  if (!worktree) throw new Error(`Run ${id} has no worktree.`);
  if (worktree.state === 'open') return worktree;
  throw new Error(`Run ${id} has no open worktree: ${fateOf(worktree) ?? 'it has not started'}.`);
}

/** Refuses while a turn goes on in the worktree, and lets none begin until `work` is done. */
export async function whileAtRest<T>(parts: Parts, run: Run, work: (worktree: Worktree) => Promise<T>): Promise<T> {
  const worktree = openWorktreeOf(run);
  return parts.projects.placement.whileClosing(worktree, async () => {
    const busy = parts.store.inWorktree(worktree.path).find(({ status }) => !isResting(status));
    if (busy) throw new Error(`Run ${busy.id} is still working there. Wait for it, or stop it.`);
    return work(await upToDate(parts, run.id, worktree));
  });
}

export async function inGit<T>(
  { machines, projects }: Parts,
  { target }: Pick<Worktree, 'target'>,
  work: (session: GitSession) => Promise<T>,
): Promise<T> {
  return withGit(await machines.get(target), work, projects.checkpoints.memory);
}

async function upToDate({ runs, projects }: Parts, id: number, worktree: Worktree): Promise<Worktree> {
  await projects.placement.made(worktree);
  await projects.tracker.refresh(runs.get({ id }));
  return runs.get({ id }).worktree ?? worktree;
}

function refuseTerminals({ terminals }: Parts, { path, target }: Worktree): void {
  const terminal = terminals.list().find((it) => it.target === target && it.exit === null && isInside(it.cwd, path));
  if (terminal) throw new Error(`The terminal “${terminal.title}” is open in that worktree. Close it first.`);
}

function endRuns({ runs, store }: Parts, { path }: Worktree, state: WorktreeState): Promise<void> {
  const ids = store.inWorktree(path).map(({ id }) => id);
  return runs.halt(ids, `Stopped because its worktree was ${state}.`);
}

/** The version of the worktree's files, or `null` if it was deleted by hand. Throws if deleting it would lose work. */
async function removableVersion(parts: Parts, worktree: Worktree, { deleting }: Choice): Promise<string | null> {
  const { machines, redactor } = parts;
  if (!(await (await machines.get(worktree.target)).files.kindOf(worktree.path))) return null;
  const agreed = new Set(deleting);
  return inGit(parts, worktree, (session) =>
    checkRemovable(session, worktree, (path) => agreed.has(redactor.text(path))),
  );
}

function archive(
  parts: Parts,
  worktree: Worktree,
  { keepBranch, forGood }: { keepBranch: boolean; forGood: boolean },
): Promise<void> {
  return inGit(parts, worktree, async (session) => {
    const unapplied = worktree.state === 'open' ? await findUnapplied(session, worktree).catch(() => null) : null;
    const state = unapplied?.length === 0 ? 'applied' : keepBranch ? 'kept' : 'discarded';
    const isAllGone = !(await findProject(session, worktree)) && !(await session.machine.files.kindOf(worktree.path));
    const saved =
      forGood || isAllGone
        ? undefined
        : await saveArchive(session, worktree).catch((error: unknown) => {
            throw new Error(`The worktree stays, because it could not be saved for restoring. ${messageOf(error)}`);
          });
    // The state goes first: the work is safe, whatever becomes of the folder.
    parts.projects.ledger.updateWorktree(worktree.path, { state, archive: saved, hasBranch: keepBranch, overlaps: [] });
    await removeWorktree(session, worktree, { keepBranch }).catch((error: unknown) => {
      throw new Error(`The worktree was archived, but ${worktree.path} could not be removed: ${messageOf(error)}`);
    });
    if (!saved) await session.machine.files.remove(archiveFolder(session.machine, worktree));
  });
}
