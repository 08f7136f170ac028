import { type DraftKind, defineDrafts, draftKey } from './drafts.ts';

export interface MessageDraft {
  text: string;
}

/** Of every box in which a message is written: a pane's, New agent's, History's and a hand-off's. */
export const messageDrafts: DraftKind<MessageDraft> = defineDrafts('message', { text: '' });

export const NEW_AGENT_DRAFT = 'new-agent';

export function addToRunDraft(runId: number, text: string): void {
  const key = draftKey('run', runId);
  messageDrafts.edit(key, { text: [messageDrafts.get(key).text, text].filter(Boolean).join('\n\n') });
}

/** Takes a sent text out of its draft. What was typed meanwhile stays, or moves to the run that the message began. */
export function markSent(key: string, sent: string, startedRunId?: number): void {
  const text = messageDrafts.get(key).text.replace(sent, '');
  messageDrafts.edit(key, { text: startedRunId === undefined ? text : '' });
  if (startedRunId !== undefined) addToRunDraft(startedRunId, text);
}
