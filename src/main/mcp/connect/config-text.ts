import { isDeepStrictEqual } from 'node:util';
import { ENTRY, type Table, valueAt } from '../../storage/config-formats/format.ts';
import type { Client } from './clients.ts';
import { type Bridge, editsFor, withEdits } from './entry.ts';

function splitBom(text: string): [bom: string, body: string] {
  return text.startsWith('\ufeff') ? ['\ufeff', text.slice(1)] : ['', text];
}

function dataOf(client: Client, text: string): Table {
  // The parsers make objects without a prototype, which would not compare equal to ours.
  return structuredClone(client.format.parse(splitBom(text)[1], client.section));
}

export function entryOf(client: Client, text: string): Table | undefined {
  return valueAt(dataOf(client, text), [client.section, ENTRY]) as Table | undefined;
}

export function hasSection(client: Client, text: string): boolean {
  return client.section in dataOf(client, text);
}

function everythingElse(client: Client, text: string): [settings: Table, servers: Table] {
  const { [client.section]: section = {}, ...settings } = dataOf(client, text);
  const { [ENTRY]: _ours, ...servers } = section as Table;
  return [settings, servers];
}

/** Makes an edit, then reads the result back: it must have `entry`, and everything else as it was. */
function checkedEdit(client: Client, text: string, entry: Table | undefined, edit: (body: string) => string): string {
  const [bom, body] = splitBom(text);
  const result = bom + edit(body);
  const isRight =
    isDeepStrictEqual(entryOf(client, result), entry) &&
    isDeepStrictEqual(everythingElse(client, result), everythingElse(client, text));
  if (!isRight) throw new Error(`its "${ENTRY}" entry cannot be edited without changing something else`);
  return result;
}

export function withEntry(client: Client, bridge: Bridge, text: string): string {
  const { format, section } = client;
  const current = entryOf(client, text);
  const edits = editsFor(client, bridge, current ?? {});
  const entry = withEdits(current ?? {}, edits);
  return checkedEdit(client, text, entry, (body) =>
    current
      ? edits.reduce((edited, [path, value]) => format.set(edited, [section, ENTRY, ...path], value), body)
      : format.set(body, [section, ENTRY], entry),
  );
}

/** With `prune`, a list of servers that is left empty goes too. */
export function withoutEntry(client: Client, text: string, prune: boolean): string {
  if (!entryOf(client, text)) return text;
  return checkedEdit(client, text, undefined, (body) => client.format.removeEntry(body, client.section, prune));
}
