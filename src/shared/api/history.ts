import { z } from 'zod';
import type { StoredEvent } from '../event.ts';
import {
  type Conversation,
  type ConversationDetail,
  ExportFormat,
  type Facets,
  HistoryFilter,
  type Hit,
  type IndexStatus,
  UsageDimension,
  type UsageRow,
} from '../history.ts';
import { Prompt, type Run } from '../run.ts';
import { Settings } from '../settings.ts';
import { returns } from './method.ts';

const Id = z.number().int().positive();
const Page = { offset: z.number().int().min(0).default(0), limit: z.number().int().min(1).max(500).default(50) };

/** `id` wins, then `runId`. `provider` only tells equal conversation ids apart. */
const ConversationRef = z.strictObject({
  id: Id.optional(),
  runId: Id.optional(),
  conversationId: z.string().optional(),
  provider: z.string().optional(),
  /** As in the filter: a conversation elsewhere is not found. */
  project: z.string().optional(),
});
export type ConversationRef = z.infer<typeof ConversationRef>;

/** Reads answer at once from what is indexed so far. The topic `history` signals that there is more. */
export const historyApi = {
  /** Last active first, without sub-agents. */
  'history.list': returns<{ conversations: Conversation[]; total: number }>()(HistoryFilter.extend(Page)),
  /**
   * One hit for each conversation, last active first. All words must be in one message, "quoted words" in that order.
   * A run id, such as `12` or `#12`, or a conversation id puts that conversation first.
   */
  'history.search': returns<{ hits: Hit[]; more: boolean }>()(
    HistoryFilter.extend({
      ...Page,
      query: z.string().max(1000),
      /** For search as you type: the last word may be unfinished. */
      typing: z.boolean().default(false),
    }),
  ),
  /** The folders of the latest conversations on this computer that are still there, last active first. */
  'history.recentProjects': returns<string[]>()(z.void()),
  'history.facets': returns<Facets>()(HistoryFilter),
  'history.get': returns<ConversationDetail>()(ConversationRef),
  /** Events after a number, oldest first, with each message whole. A page may be cut short by its size. */
  'history.events': returns<StoredEvent[]>()(
    z.strictObject({
      id: Id,
      after: z.number().int().min(0),
      limit: z.number().int().min(1).max(2000).default(500),
      project: z.string().optional(),
    }),
  ),
  /** One part of an export, sub-agents included. Pass `next` back as `cursor` until it is `null`, and join the texts. */
  'history.export': returns<{ fileName: string; text: string; next: string | null }>()(
    z.strictObject({
      id: Id,
      format: ExportFormat,
      cursor: z
        .string()
        .regex(/^\d+:\d+$/)
        .optional(),
      project: z.string().optional(),
    }),
  ),
  /** Totals for each combination of `by`, in their order. The dates apply to when the tokens were used. */
  'history.usage': returns<UsageRow[]>()(HistoryFilter.extend({ by: z.array(UsageDimension) })),
  /** Starts a run of another provider with a brief of the conversation, as `runs.handOff` does for a run. */
  'history.handOff': returns<Run>()(z.strictObject({ id: Id, provider: z.string(), prompt: Prompt.optional() })),
  /** How many conversations these settings would delete, were they saved. */
  'history.countDoomed': returns<number>()(Settings.pick({ historyRetentionDays: true, historyExcludedFolders: true })),
  'history.status': returns<IndexStatus>()(z.void()),
  /** Returns once all that the CLIs have written so far is indexed. */
  'history.sync': returns<IndexStatus>()(z.void()),
  /** Makes the search index anew and reads the CLIs' files again. No conversation is lost. Returns when done. */
  'history.rebuild': returns<IndexStatus>()(z.void()),
  /** Deletes Belay's copy, its sub-agents and its runs, for good. The CLI's files stay. Refused while a run is live. */
  'history.delete': returns<void>()(z.strictObject({ id: Id })),
};
