import { z } from 'zod';
import { RUN_STATUSES, type RunStatus } from './run-status.ts';
import type { Usage } from './usage.ts';

/** What `runs.start` or a CLI's own terminal needs to continue a conversation, or why neither can. */
export type Resume =
  | {
      possible: true;
      provider: string;
      conversationId: string;
      cwd: string;
      /** Set for Belay's own: `runs.send` to this run continues it with its first options. */
      runId: number | null;
    }
  | { possible: false; reason: string };

/** One conversation, however many files and runs recorded it. */
export interface Conversation {
  /** History's own number for it. It is never reused. */
  id: number;
  provider: string;
  /** The provider's id; `null` for a run that ended before its CLI gave one. */
  conversationId: string | null;
  /** What a person renamed its run to, else the CLI's own title, else the first line of the first prompt. */
  title: string;
  /** The folder that it began in, if known. */
  cwd: string | null;
  /** The same, except that a worktree stands for the checkout that it came from. */
  project: string | null;
  /** The machine that `cwd` is on; `null` for this computer. */
  target: string | null;
  /** The latest model used. */
  model: string | null;
  /** How its last turn ended, or its run's status now; `null` where the CLI's record does not say. */
  status: RunStatus | null;
  /** Belay's latest run of it; `null` if it happened wholly outside Belay. */
  runId: number | null;
  /** For a sub-agent's conversation, the `id` of the one that started it. */
  parentId: number | null;
  startedAt: number;
  updatedAt: number;
  /** Prompts so far. */
  turns: number;
  /** Events are numbered from 1 to this. */
  lastSeq: number;
  /** Grows when events that were already numbered change, as after a rewind: drop the pages fetched so far. */
  edition: number;
  /** Its sub-agents included. */
  usage: Usage;
  /** Whether the CLI's own record has gone, so that only Belay's copy is left. */
  sourceGone: boolean;
}

export interface ConversationDetail extends Conversation {
  /** Sub-agents with a record of their own, oldest first. Those of a run in Belay are also in its events. */
  subAgents: Conversation[];
  resume: Resume;
  /** Lines of the CLI's record that could not be read. */
  damagedLines: number;
}

/** Start and end in UTF-16 units, as `slice` takes them. */
export type Range = [start: number, end: number];

/** A conversation that matches a search. A match in a sub-agent gives the sub-agent's conversation. */
export interface Hit extends Conversation {
  /** One line of plain text around the match. */
  snippet: string;
  highlights: Range[];
  /** The event that matches; `null` if the title or an id does. */
  seq: number | null;
}

export const HistoryFilter = z.strictObject({
  provider: z.string().optional(),
  /** An absolute folder: conversations that began in it or under it. */
  project: z.string().optional(),
  status: z.enum(RUN_STATUSES).optional(),
  /** Epoch ms: last active at or after this. */
  since: z.number().optional(),
  /** Epoch ms: begun before this. */
  until: z.number().optional(),
});
export type HistoryFilter = z.infer<typeof HistoryFilter>;

export interface Facet<Value = string> {
  value: Value;
  count: number;
}

/** The choices for each filter, most frequent first, counted under the other filters. */
export interface Facets {
  providers: Facet[];
  projects: Facet[];
  statuses: Facet<RunStatus>[];
}

export const UsageDimension = z.enum(['day', 'provider', 'model', 'project']);
export type UsageDimension = z.infer<typeof UsageDimension>;

/** A dimension is `null` if it was not asked for or is unknown. `day` is the local date, as `2026-01-31`. */
export type UsageRow = Record<UsageDimension, string | null> & { usage: Usage };

export const ExportFormat = z.enum(['markdown', 'json']);
export type ExportFormat = z.infer<typeof ExportFormat>;

export interface DamagedFile {
  provider: string;
  path: string;
  /** How many of its lines were skipped. */
  lines: number;
  /** Why the file, or the rest of it, could not be read. */
  problem: string | null;
}

export interface IndexStatus {
  /** `null` while there is nothing to read. */
  progress: { doneFiles: number; totalFiles: number; doneBytes: number; totalBytes: number } | null;
  conversations: number;
  /** When the last complete pass ended. */
  syncedAt: number | null;
  damagedLines: number;
  damagedFiles: number;
  /** The first 50 files that have a problem or damaged lines. */
  damaged: DamagedFile[];
  diskBytes: number;
  /** Why History cannot work or go on, with the remedy. */
  problem: string | null;
}
