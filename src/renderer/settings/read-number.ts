import type { z } from 'zod';

/** Throws an error that gives the range. */
export function readNumber(text: string, schema: z.ZodNumber): number {
  // `Number` alone would read an empty box as 0, which often means "no limit".
  const number = /^\d+(?:\.\d+)?$/.test(text) ? schema.safeParse(Number(text)).data : undefined;
  if (number !== undefined) return number;
  const { minValue, maxValue, format } = schema;
  const isBounded = maxValue !== null && maxValue < Number.MAX_SAFE_INTEGER;
  const range = isBounded ? `from ${minValue} to ${maxValue}` : `of ${minValue} or more`;
  throw new Error(`“${text}” was not saved. Enter a ${format === 'safeint' ? 'whole ' : ''}number ${range}.`);
}
