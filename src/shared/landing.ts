/** How long Keep branch and Discard can be undone. */
export const ARCHIVE_DAYS = 14;

export type UpdateMethod = 'merge' | 'rebase';
/** What a person does with their own Git. Each commits first what is uncommitted. */
export type Act = 'commit' | 'push' | 'pull-request' | 'update' | 'finish-update';

/** The last Apply of a worktree. */
export interface Applied {
  /** Holds the files that were applied, on top of their base. It is in the worktree's archive folder. */
  commit: string;
  base: string;
  /** The version of the worktree's files then, and whether they have it still. */
  version: string;
  isCurrent: boolean;
}

/** What brings back a worktree whose folder has gone. The objects are in its archive folder. */
export interface Archive {
  until: number;
  /** Where its branch was. */
  tip: string;
  /** A commit of its files. */
  files: string;
}

export interface Pushed {
  remote: string;
  /** What the remote's branch had when Belay last pushed or took it in. A forced push replaces only that. */
  commit: string;
  /** The page that the remote offered for opening a pull request. */
  link?: string;
}

export interface Repository {
  host: string;
  /** As in `owner/name`. */
  path: string;
}

export type PullCheckState = 'passed' | 'failed' | 'pending' | 'skipped';

export interface PullRequest {
  repository: Repository;
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** Its last commit. */
  head: string;
  /** The worst of its checks, if it has any. */
  checks?: PullCheckState;
  commentCount?: number;
}

/** All text in these two comes from outside. */
export interface PullCheck {
  id: string;
  name: string;
  state: PullCheckState;
  summary: string;
  url: string | null;
}

export interface PullComment {
  id: string;
  author: string;
  /** Such as `src/a.ts:12`. */
  place: string | null;
  text: string;
}

export interface PullRequestDetails extends PullRequest {
  hasConflicts: boolean;
  checkList: PullCheck[];
  /** Without those in resolved threads. */
  comments: PullComment[];
  /** Whether there are more checks or comments than were read. */
  isPartial: boolean;
}

export interface OpenUpdate {
  method: UpdateMethod;
  /** The files that Git could not merge, and which still have its markers. */
  conflicts: string[];
}

export interface LandingStatus {
  /** What the checkout no longer has of an earlier Apply. */
  takenBack: string[];
  /** How many commits of its base the worktree lacks, as far as this computer knows. */
  behind: number;
  uncommitted: number;
  head: string | null;
  update: OpenUpdate | null;
}

export interface Hook {
  event: string;
  /** Its file, or its command in Git's configuration. */
  source: string;
  /** Whether the agent could have written the hook itself. */
  isInWorktree: boolean;
}

/** What an act would do. */
export interface ActPlan {
  /** Changes with the files, the commits, the hooks and the remote. An act is refused unless it is still the same. */
  version: string;
  hooks: Hook[];
  uncommitted: string[];
  /** The subjects of the commits that the remote lacks, newest first. */
  commits: string[];
  remote: { name: string; url: string } | null;
  /** Whether a push replaces commits that were pushed before, as after a rebase. */
  replaces: boolean;
  /** The branch that a pull request is for. */
  target: string | null;
  /** What the base branch follows on a remote, such as `origin/main`. */
  upstream: string | null;
  /** Why a pull request would be opened in the browser and not through `gh`. */
  withoutGh: string | null;
}

export interface Wording {
  title: string;
  body: string;
}

export interface WorktreeUsage {
  path: string;
  runId: number;
  title: string;
  isArchived: boolean;
  bytes: number;
}
