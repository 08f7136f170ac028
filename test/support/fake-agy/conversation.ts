import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { append, DATA, readJson, write } from './machine.ts';

export interface Conversation {
  id: string;
  history: string[];
  steps: number;
  turns: number;
  calls: number;
}

const fileOf = (id: string) => join(DATA, 'conversations', `${id}.db`);
export const generated = (id: string) => join(DATA, 'brain', id, '.system_generated');

export const loadConversation = (id: string) => readJson<Conversation>(fileOf(id));
const saveConversation = (conversation: Conversation) => write(fileOf(conversation.id), JSON.stringify(conversation));

export function newConversation() {
  const conversation: Conversation = { id: randomUUID(), history: [], steps: 0, turns: 0, calls: 0 };
  saveConversation(conversation);
  return conversation;
}

/** Adds a row to the transcript, and returns its step index. */
export function addStep(conversation: Conversation, source: string, type: string, more: object = {}) {
  const row = { step_index: conversation.steps++, source, type, status: 'DONE', created_at: new Date(), ...more };
  append(join(generated(conversation.id), 'logs', 'transcript.jsonl'), row);
  saveConversation(conversation);
  return row.step_index;
}
