import { z } from 'zod';
import type { Question } from '../../../shared/approval.ts';
import { Form, formQuestions } from '../forms.ts';
import { lenient } from './protocol.ts';

export const Elicitation = z.object({
  message: z.string(),
  /** Absent from a request to open a URL. */
  requestedSchema: lenient(Form),
});
export type Elicitation = z.infer<typeof Elicitation>;

/** A form without fields asks for consent. */
export function questionsOf(form: Form, message: string): Question[] {
  const questions = formQuestions(form, message);
  if (questions.length > 0) return questions;
  return [{ id: 'consent', text: message, options: [{ label: 'Yes' }], multiple: false, freeText: false }];
}
