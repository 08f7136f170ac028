import { z } from 'zod';
import type { Question } from '../../../shared/approval.ts';
import { lenient } from './protocol.ts';

const text = lenient(z.string());
const Titled = lenient(z.array(z.object({ const: z.string(), title: text, description: text })));
const Choices = z.object({ enum: lenient(z.array(z.string())), oneOf: Titled, anyOf: Titled });
const Field = Choices.extend({ type: text, title: text, description: text, items: lenient(Choices) });
type Field = z.infer<typeof Field>;

export const Elicitation = z.object({
  message: z.string(),
  /** Absent from a request to open a URL. */
  requestedSchema: lenient(z.object({ properties: z.record(z.string(), Field).default({}) })),
});
export type Elicitation = z.infer<typeof Elicitation>;

type Value = string | number | boolean | string[];

function choicesOf(field: Field): { label: string; value: string | boolean; description?: string }[] {
  if (field.type === 'boolean') {
    return [
      { label: 'Yes', value: true },
      { label: 'No', value: false },
    ];
  }
  const source = field.items ?? field;
  const titled = source.oneOf ?? source.anyOf;
  if (!titled) return (source.enum ?? []).map((value) => ({ label: value, value }));
  return titled.map((each) => ({ label: each.title ?? each.const, value: each.const, description: each.description }));
}

/** One question for each field of the form. A form without fields asks for consent. */
export function questionsOf({ message, requestedSchema }: Elicitation): Question[] {
  const fields = Object.entries(requestedSchema?.properties ?? {});
  if (fields.length === 0) {
    return [{ id: 'consent', text: message, options: [{ label: 'Yes' }], multiple: false, freeText: false }];
  }
  return fields.map(([id, field], index) => {
    const options = choicesOf(field).map(({ label, description }) => ({ label, ...(description && { description }) }));
    const lines = new Set([index === 0 ? message : '', field.title ?? '', field.description ?? ''].filter(Boolean));
    const asked = [...lines].join('\n') || id;
    return { id, text: asked, options, multiple: field.type === 'array', freeText: options.length === 0 };
  });
}

/** The form, filled in with the values behind the chosen labels. */
export function fillForm({ requestedSchema }: Elicitation, answers: Record<string, string[]>): Record<string, Value> {
  const given = new Map(Object.entries(answers));
  const filled = Object.entries(requestedSchema?.properties ?? {}).flatMap(([id, field]): [string, Value][] => {
    const choices = choicesOf(field);
    const values = (given.get(id) ?? []).map((label) => choices.find((each) => each.label === label)?.value ?? label);
    const [first] = values;
    if (first === undefined) return [];
    if (field.type === 'array') return [[id, values.map(String)]];
    const isNumber = (field.type === 'number' || field.type === 'integer') && Number.isFinite(Number(first));
    return [[id, isNumber ? Number(first) : first]];
  });
  return Object.fromEntries(filled);
}
