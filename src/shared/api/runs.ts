import { z } from 'zod';
import { AttachmentSources } from '../attachment-source.ts';
import type { StoredEvent } from '../event.ts';
import { QuotaChoice } from '../project.ts';
import { CliOptions, Prompt, type Run, RunRef, type RunReport, type RunSummary, StartRequest } from '../run.ts';
import { RUN_STATUSES } from '../run-status.ts';
import { conversationApi } from './conversation.ts';
import { returns } from './method.ts';

const Id = z.number().int().positive();
const Limit = z.number().int().min(1).max(2000);

const Ids = z.array(Id).max(10_000);

export const StatusFilter = z.enum([...RUN_STATUSES, 'exited']);

export const runsApi = {
  ...conversationApi,
  'runs.start': returns<Run>()(StartRequest),
  /** As `runs.start`, but in a fork of the conversation, which another program may have open. */
  'runs.startFork': returns<Run>()(StartRequest.required({ conversationId: true })),
  'runs.get': returns<Run>()(RunRef),
  /** For a reply to a program: the run with every turn that this caller has not been told of. */
  'runs.report': returns<RunReport>()(z.strictObject({ id: Id })),
  /** Newest first. */
  'runs.list': returns<{ runs: RunSummary[]; total: number }>()(
    z.strictObject({
      owner: z.string().optional(),
      status: StatusFilter.optional(),
      parentId: Id.optional(),
      offset: z.number().int().min(0).default(0),
      limit: Limit.default(50),
    }),
  ),
  /** Newest first: runs older than `before` with all of `words` in their title, number, folder or provider. */
  'runs.find': returns<RunSummary[]>()(
    z.strictObject({
      words: z.array(z.string().max(200)).max(20).default([]),
      /** Default: both kinds. */
      archived: z.boolean().optional(),
      before: Id.optional(),
      limit: Limit.default(100),
    }),
  ),
  /** Runs that changed after `since`. From 0: the live, pinned, unread, unreviewed and latest. Pass `cursor` back. */
  'runs.updates': returns<{ runs: RunSummary[]; deleted: number[]; cursor: number }>()(
    z.strictObject({ since: z.number().int().min(0) }),
  ),
  /** Events after a number, oldest first. With `wait`, holds up to 30 s for one. A page may be cut short by its size. */
  'runs.events': returns<StoredEvent[]>()(
    z.strictObject({
      id: Id,
      after: z.number().int().min(0),
      limit: Limit.default(500),
      wait: z.boolean().default(false),
    }),
  ),
  /** The events just before a number, oldest first. A page may be cut short by its size, at its old end. */
  'runs.eventsBefore': returns<StoredEvent[]>()(z.strictObject({ id: Id, before: Id, limit: Limit.default(500) })),
  /** Returns when the run is idle or has ended, or at the timeout. */
  'runs.wait': returns<Run>()(
    z.strictObject({ id: Id, timeoutMs: z.number().min(0).max(2_000_000_000), untilExit: z.boolean().default(false) }),
  ),
  /** The id of the first of these runs to rest, or `null` at the timeout. */
  'runs.waitAny': returns<number | null>()(
    z.strictObject({
      ids: z.array(Id).min(1).max(100),
      timeoutMs: z.number().min(0).max(2_000_000_000),
      untilExit: z.boolean().default(false),
    }),
  ),
  /** Queues the unsent messages in `resend`, then `prompt`; an ended run resumes. `finish` ends the run after its last turn. */
  'runs.send': returns<Run>()(
    z.strictObject({
      id: Id,
      prompt: Prompt.optional(),
      attachments: AttachmentSources.optional(),
      command: StartRequest.shape.command,
      /** `now` steers the running turn. */
      when: z.enum(['next', 'now']).default('next'),
      ...CliOptions.pick({ model: true, effort: true }).shape,
      resend: z.array(z.string()).optional(),
      finish: z.boolean().default(false),
    }),
  ),
  /** Starts a run of another provider on the same work, and stops this one. Returns the new run. */
  'runs.handOff': returns<Run>()(z.strictObject({ id: Id, provider: z.string(), prompt: Prompt.optional() })),
  /** Chooses what a run does about a spent quota, also one that is spent already. Without a choice, its project's holds. */
  'runs.onQuota': returns<Run>()(z.strictObject({ id: Id, choice: QuotaChoice.optional() })),
  /** Ends a wait for the quota early. */
  'runs.retryQuota': returns<void>()(z.strictObject({ id: Id })),
  /** Returns once the run's process tree is gone. */
  'runs.stop': returns<Run>()(z.strictObject({ id: Id })),
  /** Stops the run and closes its pane. */
  'runs.close': returns<Run>()(z.strictObject({ id: Id })),
  'runs.rename': returns<void>()(z.strictObject({ id: Id, title: z.string().max(2000) })),
  'runs.pin': returns<void>()(z.strictObject({ ids: Ids, pinned: z.boolean() })),
  'runs.markRead': returns<void>()(z.strictObject({ ids: Ids, read: z.boolean().default(true) })),
  /** Also what they delegated. An idle run is finished. While any of them is at work, none is archived. */
  'runs.archive': returns<void>()(z.strictObject({ ids: Ids, archived: z.boolean() })),
};
