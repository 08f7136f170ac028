export type Table = Record<string, unknown>;

/** The name of Belay's entry in every client's list of servers. */
export const ENTRY = 'belay';

/** Edits a file's text in place. `section` is the top-level key that lists the servers. */
export interface Format {
  /** Throws, with the position, unless the text is valid and its section and entry are tables. */
  parse(text: string, section: string): Table;
  set(text: string, path: string[], value: unknown): string;
  /** With `prune`, a section that is left with nothing in it goes too. */
  removeEntry(text: string, section: string, prune: boolean): string;
  /** The entry by itself, for a person to read. */
  showEntry(entry: Table, section: string): string;
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(root: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isTable(value) ? value[key] : undefined), root);
}

/** A copy of `root` that has `value` at `path`. */
export function withValue(root: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const table = isTable(root) ? root : {};
  return { ...table, [key]: withValue(table[key], rest, value) };
}

export function lineEndOf(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
}

export function splice(text: string, start: number, end: number, insert = ''): string {
  return text.slice(0, start) + insert + text.slice(end);
}

/** Gives the position and never the text there, which may be a secret. */
export function errorAt(text: string, offset: number, reason: string): Error {
  const lines = text.slice(0, offset).split(/\r\n|\n|\r/);
  return new Error(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${reason}`);
}
