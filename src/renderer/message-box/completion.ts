/** The part of a draft that a suggestion would replace. */
export interface Token {
  kind: 'file' | 'command' | 'argument';
  /** What is typed of it before the caret, without its `@` or `/`. */
  query: string;
  start: number;
  end: number;
}

export function tokenAt(text: string, caret: number): Token | undefined {
  const lineStart = text.lastIndexOf('\n', caret - 1) + 1;
  const before = text.slice(lineStart, caret);
  const end = caret + text.slice(caret).search(/\s|$/);
  const file = /(?:^|[\s(])(@"[^"]*|@[^\s"]*)$/.exec(before)?.[1];
  if (file !== undefined) return { kind: 'file', query: file.replace(/^@"?/, ''), start: caret - file.length, end };
  if (lineStart > 0) return undefined;
  if (/^\/[^\s/]*$/.test(before)) return { kind: 'command', query: before.slice(1), start: 0, end };
  const argument = /^\/[^\s/]+ (\S*)$/.exec(before)?.[1];
  return argument === undefined
    ? undefined
    : { kind: 'argument', query: argument, start: caret - argument.length, end };
}

function written(kind: Token['kind'], value: string): string {
  if (kind === 'command') return `/${value} `;
  if (kind === 'argument') return value;
  // A folder stays open, so that its files are offered next.
  const isFolder = value.endsWith('/');
  if (/\s/.test(value)) return isFolder ? `@"${value}` : `@"${value}" `;
  return isFolder ? `@${value}` : `@${value} `;
}

export function complete(text: string, { kind, start, end }: Token, value: string): { text: string; caret: number } {
  const inserted = written(kind, value);
  const rest = inserted.endsWith(' ') ? text.slice(end).replace(/^ /, '') : text.slice(end);
  return { text: text.slice(0, start) + inserted + rest, caret: start + inserted.length };
}

/** Those whose name holds the query, the ones that begin with it first, and the very name before all. */
export function matching<Named extends { name: string }>(all: Named[], query: string): Named[] {
  const sought = query.toLowerCase();
  const rank = ({ name }: Named): number => (name === query ? -1 : Math.min(1, name.toLowerCase().indexOf(sought)));
  return all.filter(({ name }) => name.toLowerCase().includes(sought)).toSorted((a, b) => rank(a) - rank(b));
}
