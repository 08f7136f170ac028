import { parse as parseToml, stringify, TomlError } from 'smol-toml';
import { ENTRY, errorAt, type Format, isTable, lineEndOf, splice, type Table, valueAt, withValue } from './format.ts';
import { statementsOf } from './toml-statements.ts';

function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((key, index) => path[index] === key);
}

function renderKey(path: string[]): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : renderValue(key))).join('.');
}

function renderPairs(table: Table): string[] {
  return Object.entries(table).map(([key, value]) => `${renderKey([key])} = ${renderValue(value)}`);
}

/** On one line, where the library would start a table of its own. */
function renderValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(renderValue).join(', ')}]`;
  if (isTable(value)) return `{ ${renderPairs(value).join(', ')} }`;
  return stringify({ value }).slice('value = '.length).trim();
}

function dataOf(text: string): Table {
  try {
    return parseToml(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the lines nearby, which may hold secrets.
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new Error(`line ${error.line}, column ${error.column}: ${reason}`);
  }
}

function parse(text: string, section: string): Table {
  const data = dataOf(text);
  for (const path of [[section], [section, ENTRY]]) {
    const value = valueAt(data, path);
    if (value === undefined || isTable(value)) continue;
    const statement = statementsOf(text).find((found) => startsWith(found.path, path));
    throw errorAt(text, statement?.start ?? 0, `${renderKey(path)} must be a table`);
  }
  return data;
}

function refuseInlineSection(text: string, section: string): void {
  const inline = statementsOf(text).find(({ path, value }) => value && path.length === 1 && path[0] === section);
  if (inline) throw errorAt(text, inline.start, `${section} is an inline table; write it as [${section}.NAME] tables`);
}

/** A file that ends without a line break still does afterwards. */
function insertLines(text: string, at: number, lines: string[]): string {
  const lineEnd = lineEndOf(text);
  const block = lines.join(lineEnd);
  return splice(text, at, at, at === 0 || text[at - 1] === '\n' ? block + lineEnd : lineEnd + block);
}

function set(text: string, path: string[], value: unknown): string {
  const entryPath = path.slice(0, 2);
  refuseInlineSection(text, path[0] ?? '');
  const own = statementsOf(text).filter((statement) => startsWith(statement.path, entryPath));

  const holder = own.find((statement) => statement.value && startsWith(path, statement.path));
  if (holder?.value) {
    const updated = valueAt(withValue(dataOf(text), path, value), holder.path);
    return splice(text, holder.value.start, holder.value.end, renderValue(updated));
  }

  const reachable = own.filter(({ table }) => startsWith(path, table));
  const neighbour = reachable.toSorted((a, b) => a.table.length - b.table.length).at(-1);
  if (neighbour) {
    const key = renderKey(path.slice(neighbour.table.length));
    return insertLines(text, neighbour.end, [`${key} = ${renderValue(value)}`]);
  }

  const entry = withValue({}, path.slice(2), value) as Table;
  return insertLines(text, text.length, [...(text ? [''] : []), `[${renderKey(entryPath)}]`, ...renderPairs(entry)]);
}

function removeEntry(text: string, section: string): string {
  refuseInlineSection(text, section);
  const rest = statementsOf(text)
    .filter(({ path }) => startsWith(path, [section, ENTRY]))
    .reduceRight((kept, { start, end, value }) => {
      const before = kept.slice(0, start);
      const after = kept.slice(end);
      if (value) return before + after;
      // A header takes along the blank line that set its table apart.
      return before ? before.replace(/(?<=\n)\r?\n$/, '') + after : after.replace(/^\r?\n/, '');
    }, text);
  return text.endsWith('\n') ? rest : rest.replace(/\r?\n$/, '');
}

function showEntry(entry: Table, section: string): string {
  return set('', [section, ENTRY], entry);
}

export const tomlFormat: Format = { parse, set, removeEntry, showEntry };
