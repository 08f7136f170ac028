import { z } from 'zod';
import { AttachmentSource, AttachmentSources } from '../attachment-source.ts';
import type { AgentCommand } from '../conversation.ts';
import type { AttachmentInfo, Message } from '../message.ts';
import { CliOptions, Prompt, type Run } from '../run.ts';
import { TargetName } from '../target.ts';
import { returns } from './method.ts';

const Id = z.number().int().positive();
const MessageRef = z.strictObject({ id: Id, messageId: z.string() });
const Place = z.strictObject({ cwd: z.string(), target: TargetName.optional() });

/** What the message box needs besides `runs.start` and `runs.send`. */
export const conversationApi = {
  /** Refuses what sending would refuse, and stores nothing. */
  'runs.checkAttachment': returns<AttachmentInfo>()(
    z.strictObject({ provider: z.string(), attachment: AttachmentSource }),
  ),
  /** An attachment or an image of the run's record: its text, or base64. */
  'runs.attachment': returns<{ content: string }>()(z.strictObject({ id: Id, attachmentId: z.string() })),
  /** A queued or unsent message. */
  'runs.readMessage': returns<Message>()(MessageRef),
  /** Replaces the text and the attachments of a queued message that has no `stage`. */
  'runs.editMessage': returns<Run>()(
    MessageRef.extend({ prompt: Prompt.optional(), attachments: AttachmentSources.optional() }),
  ),
  /** Puts it before another, or last. */
  'runs.moveMessage': returns<Run>()(MessageRef.extend({ before: z.string().nullable() })),
  /** Steers the running turn with a queued message. */
  'runs.sendNow': returns<Run>()(MessageRef),
  /** Removes an unsent message, or a queued one that has no `stage`, and returns it. */
  'runs.discardMessage': returns<Message>()(MessageRef),
  /** Cuts the turn short and keeps the run open. Waiting messages then go on. */
  'runs.interrupt': returns<Run>()(z.strictObject({ id: Id })),
  'runs.stopCommand': returns<Run>()(z.strictObject({ id: Id, commandId: z.string() })),
  /** Holds from the next turn. A chosen effort can be dropped only with a new model. `plan` changes only while the run rests. */
  'runs.configure': returns<Run>()(
    z.strictObject({
      id: Id,
      model: CliOptions.shape.model.nullable(),
      effort: CliOptions.shape.effort.nullable(),
      plan: z.boolean().optional(),
    }),
  ),
  /** The CLI's own commands and skills in a folder. It may start the CLI, but spends no token. */
  'runs.commands': returns<AgentCommand[]>()(Place.extend({ provider: z.string() })),
  /** Paths under `cwd`, best match first. A folder's ends in `/`. */
  'runs.findFiles': returns<string[]>()(
    Place.extend({ query: z.string().max(500), limit: z.number().int().min(1).max(200).default(20) }),
  ),
  /** Starts a run that knows the conversation up to the end of `turn`, by default the last that has ended. */
  'runs.fork': returns<Run>()(
    z.strictObject({
      id: Id,
      turn: Id.optional(),
      prompt: Prompt,
      attachments: AttachmentSources.optional(),
      provider: z.string().optional(),
      isolation: z.literal('worktree').optional(),
    }),
  ),
  /** Has a resting run's agent forget `turn` and all later ones, and returns that turn's message. No file changes. */
  'runs.rewind': returns<Message>()(z.strictObject({ id: Id, turn: Id })),
};
