import { z } from 'zod';
import { Commands, type Readiness } from '../project.ts';
import type { Run } from '../run.ts';
import { TargetName } from '../target.ts';
import { returns } from './method.ts';

const OfRun = z.strictObject({ id: z.number().int().positive() });
const OfPlace = z.strictObject({ cwd: z.string(), target: TargetName.optional() });

/** The window's alone: what a person accepts here runs with no card. */
export const scriptsApi = {
  /** The commands that hold in a folder, and what there is to accept. */
  'scripts.get': returns<Readiness>()(OfPlace),
  /** The branches that a worktree could start from, the latest first. */
  'scripts.branches': returns<string[]>()(OfPlace),
  /** Takes the proposal as it was shown. It is refused if it has changed since. */
  'scripts.accept': returns<Readiness>()(OfPlace.extend({ commands: Commands, files: z.array(z.string()) })),
  /** Runs the set-up of a resting run's worktree again. Returns when it has ended. */
  'scripts.setUpAgain': returns<Run>()(OfRun),
  /** Runs the run's check, or else the project's, in a resting run's worktree. Returns when it has ended. */
  'scripts.check': returns<Run>()(OfRun),
  /** Gives a run that waits for its first turn a worktree of its own, so that it need not wait for the folder. */
  'scripts.moveToWorktree': returns<Run>()(OfRun),
};
