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

export function textMessage(text: string): Message {
  return { id: crypto.randomUUID(), parts: [{ type: 'text', text }] };
}

export function textOf({ parts }: Pick<Message, 'parts'>): string {
  return parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
}
