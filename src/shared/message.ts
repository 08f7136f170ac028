import type { CallerRecord } from './caller.ts';

export type AttachmentKind = 'image' | 'file';

export interface Attachment {
  type: 'attachment';
  kind: AttachmentKind;
  /** Absolute, on the run's machine. */
  path: string;
  mediaType: string;
}

export type MessagePart = { type: 'text'; text: string } | Attachment;

/** What is sent to a run's agent. */
export interface Message {
  id: string;
  parts: MessagePart[];
}

/** A message that its agent does not have yet. Once delivered it is a `prompt` in the run's record, and no more. */
export interface UndeliveredMessage {
  id: string;
  /** One that is `unsent` was still queued when its run ended. It stays until it is sent again or discarded. */
  state: 'queued' | 'unsent';
  /** The start of its text, on one line. */
  preview: string;
  sender: CallerRecord;
  /** Whether it holds a credential, and so can be sent again only until the host restarts. */
  masked: boolean;
}

export function unsentWarning({ preview }: UndeliveredMessage): string {
  return `A message was not sent to the agent: “${preview}”. It is kept, and can be sent again.`;
}

export function textMessage(text: string): Message {
  return { id: crypto.randomUUID(), parts: [{ type: 'text', text }] };
}

export function textOf({ parts }: Pick<Message, 'parts'>): string {
  return parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
}
