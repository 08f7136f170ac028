import { z } from 'zod';
import type { ConversationKey, WatchedConversation, WatchStatus } from '../watched.ts';
import type { ConnectPreview, ConnectResult } from './connect.ts';
import { returns } from './method.ts';

const Change = z.strictObject({ provider: z.string(), action: z.enum(['watch', 'unwatch']) });
export type WatchChange = z.infer<typeof Change>;

export interface WatchPreview {
  label: string;
  /** What changes for the person, in a sentence or two. Empty if nothing does. */
  summary: string;
  /** `null` where the CLI's own configuration stays as it is. */
  edit: Pick<ConnectPreview, 'file' | 'effect' | 'diff'> | null;
  fingerprint: string;
}

/** The topic `terminals` signals a change. */
export const watchApi = {
  /** The providers that can be watched. */
  'watch.status': returns<WatchStatus[]>()(z.void()),
  /** Writes nothing. Fails, with the reason, for a file that cannot be edited safely. */
  'watch.preview': returns<WatchPreview>()(Change),
  /** Fails if the CLI's file has changed since the preview that gave the fingerprint. */
  'watch.apply': returns<Pick<ConnectResult, 'backup' | 'message'>>()(Change.extend({ fingerprint: z.string() })),
  /** Oldest first. */
  'watch.conversations': returns<WatchedConversation[]>()(z.void()),
  /** The conversations that a process other than a run has open, watched or not. No topic signals a change. */
  'watch.openElsewhere': returns<ConversationKey[]>()(z.void()),
  /** For a CLI's hook. Waits for a rule or a person, and gives what the hook should print, or `null` for nothing. */
  'watch.hook': returns<object | null>()(z.strictObject({ provider: z.string(), input: z.unknown() })),
};
