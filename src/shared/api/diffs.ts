import { z } from 'zod';
import type { ChangeSet } from '../changes.ts';
import type { Finding } from '../findings.ts';
import type { RunStatus } from '../run-status.ts';
import { returns } from './method.ts';

export interface Patch {
  /** A unified diff with credentials masked. It has a heading for each turn if there are several. */
  text: string;
  /** Sentences on what it leaves out, or has that the files no longer do. */
  warnings: string[];
}

/** What a run that was started with `review` has said in its latest turn. */
export interface AgentReview {
  reviewerId: number;
  provider: string;
  status: RunStatus;
  turn: number;
  /** `null` while it works. */
  answer: string | null;
  /** Its error and warnings. */
  problem: string | null;
  findings: Finding[];
}

const OfRun = z.strictObject({ id: z.number().int().positive() });
const OfSet = OfRun.extend({ turn: z.number().int().min(0) });

export const diffsApi = {
  /** All of a run's changes, or those of one turn, or of one file or folder from the top of the repository. */
  'diffs.text': returns<Patch>()(
    OfRun.extend({
      turn: z.number().int().positive().optional(),
      path: z.string().optional(),
    }),
  ),
  /** A change set, with the masked hunks of each of its files. */
  'diffs.ofSet': returns<{ set: ChangeSet; diffs: string[] }>()(OfSet),
  /** The whole of a changed file after the change, masked. */
  'diffs.fileLines': returns<string[]>()(OfSet.extend({ path: z.string() })),
  /** The reviews of a run's changes, oldest first. */
  'diffs.reviews': returns<AgentReview[]>()(OfRun),
};
