import { z } from 'zod';
import type { Question } from '../../shared/approval.ts';

// A part that cannot be read is left out, so that the rest of the form can still be answered.
const text = z.string().optional().catch(undefined);
const texts = z.array(z.string()).optional().catch(undefined);
const Titled = z
  .array(z.object({ const: z.string(), title: text, description: text }))
  .optional()
  .catch(undefined);
const Choices = z.object({ enum: texts, oneOf: Titled, anyOf: Titled });
const Field = Choices.extend({
  type: text,
  title: text,
  description: text,
  items: Choices.optional().catch(undefined),
});
type Field = z.infer<typeof Field>;

/** The flat JSON Schema with which an MCP server or an ACP agent asks for input. */
export const Form = z.object({ properties: z.record(z.string(), Field).default({}), required: texts });
export type Form = z.infer<typeof Form>;

type Value = string | number | boolean;

function choicesOf(field: Field): { label: string; value: Value; description?: string }[] {
  if (field.type === 'boolean') {
    return [
      { label: 'Yes', value: true },
      { label: 'No', value: false },
    ];
  }
  const { enum: plain = [], oneOf, anyOf } = field.items ?? field;
  const titled = (oneOf ?? anyOf)?.map(({ const: value, title, description }) => ({
    label: title ?? value,
    value,
    description,
  }));
  return titled ?? plain.map((value) => ({ label: value, value }));
}

/** One question for each field. The first starts with `introduction`, if there is one. */
export function formQuestions(form: Form, introduction?: string): Question[] {
  return Object.entries(form.properties).map(([id, field], index) => {
    const options = choicesOf(field).map(({ label, description }) => ({ label, ...(description && { description }) }));
    const lines = new Set([index === 0 && introduction, field.title, field.description].filter(Boolean));
    const text = [...lines].join('\n') || id;
    return { id, text, options, multiple: field.type === 'array', freeText: options.length === 0 };
  });
}

/** The form, filled in with the values behind the chosen labels. Throws if the answers do not fit it. */
export function fillForm(form: Form, answers: Record<string, string[]> = {}): Record<string, Value | string[]> {
  const given = new Map(Object.entries(answers));
  const entries = Object.entries(form.properties).flatMap(([id, field]): [string, Value | string[]][] => {
    const written = (given.get(id) ?? []).filter((answer) => answer.trim() !== '');
    const values = written.map((answer) => fieldValue(id, field, answer));
    if (values[0] !== undefined) return [[id, field.type === 'array' ? values.map(String) : values[0]]];
    if (form.required?.includes(id)) throw new Error(`The form needs an answer for "${id}".`);
    return [];
  });
  return Object.fromEntries(entries);
}

function fieldValue(id: string, field: Field, answer: string): Value {
  const choices = choicesOf(field);
  const chosen = choices.find(({ label }) => label === answer);
  if (chosen) return chosen.value;
  const fits = field.type === 'integer' ? Number.isInteger : Number.isFinite;
  if (field.type === 'number' || field.type === 'integer') {
    if (fits(Number(answer))) return Number(answer);
  } else if (choices.length === 0) return answer;
  throw new Error(`"${answer}" does not fit the ${field.type ?? 'choice'} field "${id}".`);
}
