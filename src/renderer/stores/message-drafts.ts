import type { AttachmentSource } from '../../shared/attachment-source.ts';
import { sourceOf } from '../../shared/attachment-source.ts';
import { attachmentsOf, type Message, textOf } from '../../shared/message.ts';
import { type DraftKind, defineDrafts, draftKey } from './drafts.ts';

export interface MessageDraft {
  text: string;
}

export interface DraftAttachment {
  id: string;
  name: string;
  mediaType: string;
  source: AttachmentSource;
}

/** Of every box in which a message is written: a pane's, New agent's, History's and a hand-off's. */
export const messageDrafts: DraftKind<MessageDraft> = defineDrafts('message', { text: '' });
/** By the same keys. Apart from the text, so that a key press does not write megabytes again. */
export const attachmentDrafts = defineDrafts<{ list: DraftAttachment[] }>('attachments', { list: [] });

export const NEW_AGENT_DRAFT = 'new-agent';

export function addAttachments(key: string, added: DraftAttachment[]): void {
  if (added.length > 0) attachmentDrafts.edit(key, { list: [...attachmentDrafts.get(key).list, ...added] });
}

export function removeAttachments(key: string, removed: DraftAttachment[]): void {
  const list = attachmentDrafts.get(key).list.filter(({ id }) => !removed.some((each) => each.id === id));
  attachmentDrafts.edit(key, { list });
}

export function addToRunDraft(runId: number, text: string): void {
  const key = draftKey('run', runId);
  messageDrafts.edit(key, { text: [messageDrafts.get(key).text, text].filter(Boolean).join('\n\n') });
}

/** Puts a whole message back in its run's box, after what is there. */
export function returnToDraft(runId: number, message: Message): void {
  addToRunDraft(runId, textOf(message));
  const attachments = attachmentsOf(message).map((each) => ({
    id: crypto.randomUUID(),
    name: each.name,
    mediaType: each.mediaType,
    source: sourceOf(each),
  }));
  addAttachments(draftKey('run', runId), attachments);
}

/** Takes a sent text out of its draft. What was typed meanwhile stays, or moves to the run that the message began. */
export function markSent(key: string, sent: string, startedRunId?: number): void {
  const text = messageDrafts.get(key).text.replace(sent, '');
  messageDrafts.edit(key, { text: startedRunId === undefined ? text : '' });
  if (startedRunId !== undefined) addToRunDraft(startedRunId, text);
}
