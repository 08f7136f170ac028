import { parse } from 'smol-toml';
import { isTable } from './format.ts';

/** A table's header, or a key and its value. */
export interface Statement {
  /** The full path of the table or the key. */
  path: string[];
  /** The table that a key written on the next line would belong to. */
  table: string[];
  /** Whole lines, with the last one's comment and line break. */
  start: number;
  end: number;
  /** `null` for a header. */
  value: { start: number; end: number } | null;
}

const TOKEN =
  /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\r\n]*|\r?\n|[[\]{}=]|[^\s"'#[\]{}=]+|$/g;

/** The keys down to the only leaf. */
function pathOf(value: unknown): string[] {
  const [first] = isTable(value) ? Object.entries(value) : [];
  return first ? [first[0], ...pathOf(first[1])] : [];
}

/** Finds where things are in valid TOML, which its parser does not tell. */
export function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: string[] = [];
  let tokens: RegExpExecArray[] = [];
  let start = 0;
  let depth = 0;

  function finish(end: number): void {
    const last = tokens.at(-1);
    if (!last) return;
    const codeEnd = last.index + last[0].length;
    const valueStart = tokens.find((_, index) => tokens[index - 1]?.[0] === '=')?.index;
    if (valueStart === undefined) {
      table = pathOf(parse(text.slice(start, codeEnd)));
      statements.push({ path: table, table, start, end, value: null });
    } else {
      const key = pathOf(parse(`${text.slice(start, valueStart)}0`));
      statements.push({ path: [...table, ...key], table, start, end, value: { start: valueStart, end: codeEnd } });
    }
  }

  for (const match of text.matchAll(TOKEN)) {
    const [token] = match;
    if (token === '[' || token === '{') depth += 1;
    if (token === ']' || token === '}') depth -= 1;
    if (token.trim() !== '') {
      if (!token.startsWith('#')) tokens.push(match);
    } else if (depth === 0) {
      finish(match.index + token.length);
      start = match.index + token.length;
      tokens = [];
    }
  }
  return statements;
}
