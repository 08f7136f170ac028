/** `planned` until the first turn starts, so that a run which is refused or stopped before then leaves nothing. */
export type WorktreeState = 'planned' | 'open' | 'applied' | 'kept' | 'discarded';

/** A git worktree and branch of Belay's. It belongs to a project, and the runs that work in it refer to it. */
export interface Worktree {
  path: string;
  branch: string;
  /** The commit that it started from. */
  base: string;
  /** The top of the checkout that it came from. */
  project: string;
  state: WorktreeState;
  /** Noted when it is made, because the agent can rewrite the `.git` file that points there. */
  gitDir?: string;
  /** Runs whose open worktrees change some of the same files. */
  overlaps: number[];
}

export interface ChangeTotals {
  files: number;
  additions: number;
  deletions: number;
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
  /** The git tree that the changes lead to. */
  tree: string | null;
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
}

/** What the last step of a worktree comes to. With conflicts, nothing was changed. */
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

export function changedPaths(sets: ChangeSet[]): string[] {
  return [...new Set(sets.flatMap(({ files }) => files.map(({ path }) => path)))];
}

export function countFiles(count: number): string {
  return count === 1 ? '1 file' : `${count} files`;
}
