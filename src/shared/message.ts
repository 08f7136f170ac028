import type { CallerRecord } from './caller.ts';

/** `text` is any file that holds text, and every provider takes it. */
export type AttachmentKind = 'image' | 'pdf' | 'text';

const MB = 1024 * 1024;
export const MAX_ATTACHMENTS = 20;
/** For one message's attachments together. In base64 they still fit one message on the host's socket. */
export const MAX_ATTACHMENT_BYTES = 10 * MB;
/** The models' APIs refuse a larger image, and more text would fill most of a context. */
export const MAX_BYTES_OF: Record<AttachmentKind, number> = { image: 5 * MB, pdf: 10 * MB, text: MB / 4 };

export interface AttachmentInfo {
  id: string;
  kind: AttachmentKind;
  name: string;
  mediaType: string;
  /** In bytes. */
  size: number;
}

/** A copy of a file, as it was when the message was sent. */
export interface Attachment extends AttachmentInfo {
  type: 'attachment';
  /** The text, or base64 for the other kinds. */
  content: string;
}

/** One of the CLI's own commands or skills. `compact` means the same on every provider that has it. */
export interface CommandCall {
  type: 'command';
  name: string;
  args: string;
}

export type MessagePart = { type: 'text'; text: string } | CommandCall | Attachment;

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
  /** Set on a queued one that can no longer be changed: its turn is starting, or it goes into the running turn. */
  stage?: 'sending' | 'steering';
  /** The start of its text, on one line. */
  preview: string;
  /** Their names. */
  attachments?: string[];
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

/** As its sender typed it. */
export function textOf({ parts }: Pick<Message, 'parts'>): string {
  const texts = parts.flatMap((part) => {
    if (part.type === 'command') return `/${part.name} ${part.args}`.trimEnd();
    return part.type === 'text' ? part.text : [];
  });
  return texts.join('\n\n');
}

export function commandOf({ parts }: Pick<Message, 'parts'>): CommandCall | undefined {
  return parts.find((part) => part.type === 'command');
}

/** `null` unless the text is `/name`, with or without more after it. A path such as `/usr/bin` is no command. */
export function parseCommand(text: string): CommandCall | null {
  const [, name, args = ''] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text.trim()) ?? [];
  return name === undefined ? null : { type: 'command', name, args };
}

export function attachmentsOf({ parts }: Pick<Message, 'parts'>): Attachment[] {
  return parts.filter((part) => part.type === 'attachment');
}

export function infoOf({ id, kind, name, mediaType, size }: AttachmentInfo): AttachmentInfo {
  return { id, kind, name, mediaType, size };
}

/** A prompt's text with the names of its attachments, for a view that has only text. */
export function withAttachmentNames({
  text,
  attachments = [],
}: {
  text: string;
  attachments?: AttachmentInfo[];
}): string {
  return [text, ...attachments.map(({ name }) => `[attached: ${name}]`)].filter(Boolean).join('\n');
}
