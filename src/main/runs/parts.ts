import type { Conversations } from './conversations.ts';
import type { LiveRuns, LiveRunsParts } from './live-runs.ts';

/** What the host gives `RunService`. */
export interface RunServiceParts extends Omit<LiveRunsParts, 'outbox' | 'reports'> {
  dataFolder: string;
}

/** That, and what the parts of `RunService` share. */
export interface RunParts extends RunServiceParts, LiveRunsParts {
  runs: LiveRuns;
  conversations: Conversations;
}
