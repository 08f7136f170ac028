import { isDeepStrictEqual } from 'node:util';
import { diffLines } from 'diff';
import { ENTRY, isTable, type Table, valueAt, withValue } from '../../storage/config-formats/format.ts';
import type { Client } from './clients.ts';

/** How a client starts this Belay. */
export interface Bridge {
  platform: NodeJS.Platform;
  launcher: string;
  dataFolder: string;
  isDefaultFolder: boolean;
}

export type Edit = [path: string[], value: unknown];

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function commandLine(bridge: Bridge, entry: Table): unknown[] {
  const current = [entry.command, listOf(entry.args)].flat();
  const usersOptions = current.includes('mcp') ? current.slice(current.indexOf('mcp') + 1) : [];
  // `/d` keeps AutoRun scripts off the protocol's stream; `call` keeps the quotes around a path with brackets.
  const shell = bridge.platform === 'win32' ? ['cmd', '/d', '/c', 'call'] : [];
  return [...shell, bridge.launcher, 'mcp', ...usersOptions];
}

/** In the form that most clients read. */
export function snippetFor(bridge: Bridge): string {
  const [command, ...args] = commandLine(bridge, {});
  return JSON.stringify({ mcpServers: { [ENTRY]: { command, args } } }, null, 2);
}

/** What must change for `entry` to start this Belay. Whatever else the user put there stays. */
export function editsFor(client: Client, bridge: Bridge, entry: Table): Edit[] {
  if (['url', 'serverUrl', 'httpUrl'].some((key) => key in entry)) {
    throw new Error(`its "${ENTRY}" entry is a remote server, which needs another name`);
  }
  const wanted: Edit[] = [];
  if (client.type) wanted.push([['type'], client.type]);

  const line = commandLine(bridge, entry);
  if (client.commandIsList) wanted.push([['command'], line]);
  else wanted.push([['command'], line[0]], [['args'], line.slice(1)]);

  const home = [client.envKey, 'BELAY_HOME'];
  if (!bridge.isDefaultFolder || valueAt(entry, home) !== undefined) wanted.push([home, bridge.dataFolder]);

  if (client.forwarded) {
    wanted.push([['env_vars'], [...new Set([...listOf(entry.env_vars), ...client.forwarded(bridge.platform)])]]);
  }
  for (const [key, value] of Object.entries(client.defaults ?? {})) wanted.push([[key], entry[key] ?? value]);

  return wanted.filter(([path, value]) => !isDeepStrictEqual(valueAt(entry, path), value));
}

export function withEdits(entry: Table, edits: Edit[]): Table {
  return edits.reduce((result, [path, value]) => withValue(result, path, value) as Table, entry);
}

/** Tables inside an entry are variables or headers, where a user may keep keys. */
function masked(entry: Table): Table {
  const mask = (table: Table): Table =>
    Object.fromEntries(Object.entries(table).map(([name, value]) => [name, name === 'BELAY_HOME' ? value : '…']));
  return Object.fromEntries(Object.entries(entry).map(([key, value]) => [key, isTable(value) ? mask(value) : value]));
}

/** Drawn from the entry and not from the file, where one line can hold another server's key too. */
export function diffEntries(client: Client, before: Table | undefined, after: Table | undefined): string {
  const show = (entry: Table | undefined): string =>
    entry ? client.format.showEntry(masked(entry), client.section) : '';
  return diffTexts(show(before), show(after));
}

/** Each line is led by `+`, `-` or a space. */
export function diffTexts(before: string, after: string): string {
  return diffLines(before, after)
    .map(({ added, removed, value }) => value.replace(/[^\n]*\n/g, `${added ? '+' : removed ? '-' : ' '} $&`))
    .join('');
}
