import { z } from 'zod';
import type { Question } from '../../../shared/approval.ts';

const Titled = z.array(z.object({ const: z.string(), title: z.string() })).optional();
const Choices = z.object({ enum: z.array(z.string()).optional(), oneOf: Titled, anyOf: Titled });
const Field = Choices.extend({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']),
  title: z.string().optional(),
  description: z.string().optional(),
  items: Choices.optional(),
});
type Field = z.infer<typeof Field>;

/** The flat schema of an MCP elicitation. */
export const Form = z.object({ properties: z.record(z.string(), Field), required: z.array(z.string()).nullish() });
export type Form = z.infer<typeof Form>;

function choices(field: Field): { label: string; value: unknown }[] {
  if (field.type === 'boolean') {
    return [
      { label: 'Yes', value: true },
      { label: 'No', value: false },
    ];
  }
  const { enum: plain = [], oneOf, anyOf } = field.items ?? field;
  const titled = (oneOf ?? anyOf)?.map((choice) => ({ label: choice.title, value: choice.const }));
  return titled ?? plain.map((value) => ({ label: value, value }));
}

export function formQuestions(form: Form): Question[] {
  return Object.entries(form.properties).map(([id, field]) => {
    const options = choices(field).map(({ label }) => ({ label }));
    const text = [field.title ?? id, field.description].filter(Boolean).join(': ');
    return { id, text, options, multiple: field.type === 'array', freeText: options.length === 0 };
  });
}

/** Throws if the answers do not fit the form. */
export function formContent(form: Form, answers: Record<string, string[]>): Record<string, unknown> {
  const entries = Object.entries(form.properties).flatMap(([id, field]) => {
    const given = Object.hasOwn(answers, id) ? (answers[id] ?? []) : [];
    const values = given.filter((answer) => answer.trim() !== '').map((answer) => fieldValue(id, field, answer));
    if (values.length > 0) return [[id, field.type === 'array' ? values : values[0]]];
    if (form.required?.includes(id)) throw new Error(`The form needs an answer for "${id}".`);
    return [];
  });
  return Object.fromEntries(entries);
}

function fieldValue(id: string, field: Field, answer: string): unknown {
  const offered = choices(field);
  const chosen = offered.find(({ label }) => label === answer);
  if (chosen) return chosen.value;
  if (offered.length === 0 && field.type === 'string') return answer;
  if (field.type === 'number' && Number.isFinite(Number(answer))) return Number(answer);
  if (field.type === 'integer' && Number.isInteger(Number(answer))) return Number(answer);
  throw new Error(`"${answer}" does not fit the ${field.type} field "${id}".`);
}
