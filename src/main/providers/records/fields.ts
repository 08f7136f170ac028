// For the records that fill most of a history. Checking those with zod makes indexing measurably slower.
// As with `lenient`, a field of another type reads as absent.

export type JsonObject = Record<string, unknown>;

export function asObject(value: unknown): JsonObject | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as JsonObject) : undefined;
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return Number.isFinite(value) ? (value as number) : undefined;
}

export function asCount(value: unknown): number {
  return Math.max(0, asNumber(value) ?? 0);
}

/** For a field without which a record is damaged. */
export function required<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error('A record lacks a field.');
  return value;
}
