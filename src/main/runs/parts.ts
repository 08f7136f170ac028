import type { Patch } from '../../shared/api/diffs.ts';
import type { Run } from '../../shared/run.ts';
import type { ReviewStore } from '../projects/review/review-store.ts';
import type { Conversations } from './conversations.ts';
import type { LiveRuns, LiveRunsParts } from './live-runs.ts';

/** What the host gives `RunService`. */
export interface RunServiceParts extends Omit<LiveRunsParts, 'outbox' | 'reports' | 'spares' | 'moveTo'> {
  dataFolder: string;
  reviewStore: ReviewStore;
  readPatch(run: Run): Promise<Patch>;
}

/** What the host gives, plus the objects that `RunService` makes and shares with its helpers. */
export interface RunParts extends RunServiceParts, LiveRunsParts {
  runs: LiveRuns;
  conversations: Conversations;
}
