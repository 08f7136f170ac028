import type { Applied, Archive, PullRequest, Pushed } from './landing.ts';

/**
 * `planned` until the first turn starts, so that a run which is refused or stopped before then leaves nothing. The last
 * three are archived: `applied` if all its work was in the checkout then, and otherwise as the person chose.
 */
export type WorktreeState = 'planned' | 'open' | 'applied' | 'kept' | 'discarded';

/** A git worktree and branch of Belay's. It belongs to a project, and the runs that work in it refer to it. */
export interface Worktree {
  path: string;
  /** Where it and its project are. Absent for this computer. */
  target?: string;
  branch: string;
  /** The commit that its work is measured from: where it started, or after a rebase or merge, the merge base. */
  base: string;
  /** What the checkout was on then: `null` for a detached `HEAD`, and absent if an older Belay made the worktree. */
  baseBranch?: string | null;
  /** The top of the checkout that it came from. */
  project: string;
  state: WorktreeState;
  /** Noted when it is made, because the agent can rewrite the `.git` file that points there. */
  gitDir?: string;
  /** Runs whose open worktrees change some of the same files. */
  overlaps: number[];
  /** Whether it starts from the last commit of the user's checkout, and from nothing else. */
  isFromHead?: boolean;
  /** The first of ten ports that are its own. */
  port?: number;
  setup?: WorktreeSetup;
  /** The ignored files that it got from the checkout or its set-up, each with its stamp then. A folder's path ends in a slash. */
  copies?: Record<string, string>;
  /** The commit at which each submodule was checked out, by its path. */
  submodules?: Record<string, string>;
  applied?: Applied;
  pushed?: Pushed;
  pullRequest?: PullRequest;
  /** Set for as long as it can be restored. */
  archive?: Archive;
  /** Once it is archived, whether its branch was left in the repository. */
  hasBranch?: boolean;
}

export interface SetupNote {
  level: 'info' | 'warning';
  text: string;
}

export interface WorktreeSetup {
  /** `pending` also while it runs, and after it was stopped. */
  status: 'pending' | 'done' | 'failed';
  wasTried?: boolean;
  /** What no run has been told yet of how the worktree was made. */
  notes: SetupNote[];
  /** The lock files whose packages were copied from the checkout. */
  reusedLocks: string[];
}

export interface ChangeTotals {
  files: number;
  additions: number;
  deletions: number;
  /** How many of `files` a person has wholly taken back. A worktree's totals leave those out instead. */
  undone?: number;
  /** Whether a person has opened them since they last changed. */
  seen: boolean;
}

export interface ChangedFile {
  /** From the top of the repository, with forward slashes. */
  path: string;
  /** Its path before a rename. */
  from?: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Also set for a file too large to compare as text. */
  binary: boolean;
  /** Set when it changed, as in `100644 → 100755`. */
  mode?: string;
  additions: number;
  deletions: number;
  /** Whether its diff is only the start of the whole. */
  cut: boolean;
}

/** What one turn changed, or with turn 0, all that differs in a worktree. */
export interface ChangeSet {
  turn: number;
  /** The versions of the files that the changes lead from and to. Each starts with a git tree or commit. */
  from?: string;
  tree: string | null;
  /** The files in a worktree that Git ignores. A folder with many stands for them, and ends in a slash. */
  ignored?: string[];
  files: ChangedFile[];
  /** How many more files changed than are listed. */
  unlisted: number;
  /** Why the list may be incomplete. */
  problem: string | null;
}

export interface Review {
  sets: ChangeSet[];
  overlaps: { runId: number; paths: string[] }[];
  /** Whether the last turn's changes are still being read. */
  behind: boolean;
  /** A sentence for each undo or revert that is in effect. A turn's set still lists what was taken back. */
  undone?: string[];
  /** Set for a run that has only read in a worktree, such as a reviewer. The changes there are another's. */
  areOthers?: true;
  /** After a fresh look at an open worktree, the branch that Apply would change. `null` for a detached `HEAD`. */
  checkoutBranch?: string | null;
}

/** The state of a run's files before or after a turn. */
export interface CheckpointSummary {
  turn: number;
  moment: 'before' | 'after';
  projectId: number;
  takenAt: number;
  /** A git tree, whose objects are in `checkpoints/PROJECT_ID` of the data folder, or of Belay's folder on a target. */
  tree: string;
  /** Files that were too large to be read. */
  leftOut: string[];
  /** Whether Belay holds all of `tree`. */
  restorable: boolean;
}

/** What an Apply comes to. With conflicts, nothing was changed. */
export interface ApplyResult {
  conflicts: string[];
}

/** A worktree, and the checkout that it is a copy of. */
export type WorktreePlace = Pick<Worktree, 'path' | 'project'>;

interface Placed {
  cwd: string;
  worktree?: WorktreePlace;
}

/** The user's own folder that the work belongs to, also when it is done in a worktree. */
export function projectFolder({ cwd, worktree }: Placed): string {
  return worktree && cwd.startsWith(worktree.path) ? worktree.project + cwd.slice(worktree.path.length) : cwd;
}

/** The folder of a run's project: the top of the user's checkout, or outside any, its own folder. */
export function projectTop({ cwd, worktree, repository }: Placed & { repository?: string }): string {
  return worktree?.project ?? repository ?? cwd;
}

/** A branch that moved or went, or an entry of the stash that went, during a turn. */
export interface DisplacedRef {
  ref: string;
  /** The branch's name, or the entry's message. */
  name: string;
  commit: string;
  /** Where the branch was at the end of the turn. */
  now: string | null;
  /** Whether the commit is still there, and so can be restored. */
  kept: boolean;
}

export function describeDisplaced({ ref, name, commit, now }: DisplacedRef): string {
  const was = commit.slice(0, 10);
  if (ref === 'refs/stash') return `The stash entry "${name}" (${was}) was dropped`;
  return now
    ? `The branch ${name} was moved from ${was} to ${now.slice(0, 10)}`
    : `The branch ${name} (${was}) was deleted`;
}

export function changedPaths(sets: ChangeSet[]): string[] {
  return [...new Set(sets.flatMap(({ files }) => files.map(({ path }) => path)))];
}

const NAMED_FILES = 10;

/** For a sentence. */
export function nameFiles(paths: string[]): string {
  const more = paths.length - NAMED_FILES;
  return paths.slice(0, NAMED_FILES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function describeBranch(branch: string | null): string {
  return branch ?? 'a detached HEAD';
}

export function countFiles(count: number): string {
  return count === 1 ? '1 file' : `${count} files`;
}
