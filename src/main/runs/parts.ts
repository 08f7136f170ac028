import type { Machines } from '../machines/machines.ts';
import type { WorktreePlacement } from '../projects/worktrees/placement.ts';
import type { Conversations } from './conversations.ts';
import type { LiveRuns, LiveRunsParts } from './live-runs.ts';

/** What the host gives `RunService`. */
export interface RunServiceParts extends Omit<LiveRunsParts, 'outbox' | 'reports'> {
  machines: Machines;
  worktrees: WorktreePlacement;
  dataFolder: string;
}

/** That, and what the parts of `RunService` share. */
export interface RunParts extends RunServiceParts, LiveRunsParts {
  runs: LiveRuns;
  conversations: Conversations;
}
