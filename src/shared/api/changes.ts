import { z } from 'zod';
import type { ApplyResult, CheckpointSummary, Review } from '../changes.ts';
import type { ProjectDetails } from '../project.ts';
import { type Run, RunRequest, StartRequest } from '../run.ts';
import { TargetName } from '../target.ts';
import { diffsApi } from './diffs.ts';
import { landingApi } from './landing.ts';
import { returns } from './method.ts';
import { undoApi } from './undo.ts';

const Id = z.number().int().positive();
const OfRun = z.strictObject({ id: Id });
/** `deleting` are the ignored files that the person has agreed to lose. If the worktree has others, it is refused. */
const Ending = OfRun.extend({ deleting: z.array(z.string()).default([]) });

export const changesApi = {
  ...diffsApi,
  ...undoApi,
  ...landingApi,

  /** Every project that has had a checkpoint or a worktree. */
  'projects.list': returns<ProjectDetails[]>()(z.void()),

  /** With `fresh` from the window, looks at the disk first if the run is in a turn or has an open worktree. */
  'changes.get': returns<Review>()(OfRun.extend({ fresh: z.boolean().default(false) })),
  /** Unified-diff hunks without file headers, with credentials masked. */
  'changes.diff': returns<string>()(OfRun.extend({ turn: z.number().int().min(0), path: z.string() })),
  /** Oldest first. */
  'changes.checkpoints': returns<CheckpointSummary[]>()(OfRun),
  'changes.markSeen': returns<void>()(OfRun),
  /** Puts back one of a run's `displacedRefs`, or lets it go. */
  'changes.settleRef': returns<void>()(OfRun.extend({ ref: z.string(), commit: z.string(), restore: z.boolean() })),

  /** What a worktree made from this folder would start from. Fails, with the reason, where there can be none. */
  'worktrees.preview': returns<{ uncommitted: number }>()(
    z.strictObject({ cwd: z.string(), target: TargetName.optional() }),
  ),
  /**
   * `tree` is what the person reviewed, and `onto` the branch that they mean, by default the one that the worktree came
   * from. Nothing is applied if the worktree has changed since, or the checkout is on another branch. Where the checkout has
   * lost part of an earlier Apply, `bringBack` must say whether that is wanted again.
   */
  'worktrees.apply': returns<ApplyResult>()(
    OfRun.extend({ tree: z.string(), onto: z.string().nullish(), bringBack: z.boolean().optional() }),
  ),
  /** Commits what is uncommitted to the branch, and removes the folder. */
  'worktrees.keep': returns<void>()(Ending),
  /** Stops the runs in it, and deletes the folder and the branch. With `forGood` it cannot be restored. */
  'worktrees.discard': returns<void>()(
    OfRun.extend({ confirmed: z.literal(true), forGood: z.boolean().default(false) }),
  ),
  /** Undoes Keep branch or Discard. */
  'worktrees.restore': returns<void>()(OfRun),
  /** Starts one run for each agent, each in its own worktree, or none if one of them cannot start. */
  'worktrees.compare': returns<Run[]>()(
    z.strictObject({
      agents: z
        .array(RunRequest.pick({ provider: true, model: true, effort: true }))
        .min(2)
        .max(8),
      request: RunRequest.omit({ provider: true, model: true, effort: true, isolation: true }).extend(
        StartRequest.pick({ attachments: true, command: true }).shape,
      ),
    }),
  ),
};
