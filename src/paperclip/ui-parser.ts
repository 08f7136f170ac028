import type { TranscriptEntry } from '@paperclipai/adapter-utils';

// Paperclip evaluates the built file in a bare worker: import nothing but types.

/** By kind, the field without which Paperclip cannot draw the entry. */
const TEXT_FIELD = new Map<unknown, string>([
  ['assistant', 'text'],
  ['thinking', 'text'],
  ['user', 'text'],
  ['system', 'text'],
  ['stderr', 'text'],
  ['tool_call', 'name'],
  ['tool_result', 'content'],
]);

function readEntry(line: string): object | null {
  try {
    const value: Record<string, unknown> = JSON.parse(line);
    const field = TEXT_FIELD.get(value.kind);
    return field && typeof value[field] === 'string' ? value : null;
  } catch {
    return null;
  }
}

/** A line that the adapter did not write, such as one of Paperclip's own, is shown as it is. */
export function parseStdoutLine(line: string, ts: string): TranscriptEntry[] {
  if (line.trim() === '') return [];
  return [{ ...(readEntry(line) ?? { kind: 'stdout', text: line }), ts } as TranscriptEntry];
}
