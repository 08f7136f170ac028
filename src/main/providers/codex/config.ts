import { z } from 'zod';
import { isTable } from '../../storage/config-formats/format.ts';
import type { Connection } from './connection.ts';

/** A table of Codex's `config.toml`. */
export type Config = Record<string, unknown>;

const Layers = z.object({
  /** The one that wins comes first. */
  layers: z.array(
    z.object({
      name: z.object({ type: z.string(), dotCodexFolder: z.string().optional() }),
      config: z.record(z.string(), z.unknown()),
    }),
  ),
});

export interface Settings {
  /** What the run loads: the user's settings, and a trusted project's. */
  loaded: Config;
  /** An untrusted project's. They may forbid, and nothing else. */
  untrusted: Config;
  /** The `.codex` folders of the project, trusted or not. */
  projectFolders: string[];
}

export async function readSettings(connection: Connection, cwd: string, trusted: boolean): Promise<Settings> {
  const reply = await connection.read('config/read', { includeLayers: true, cwd }, Layers);
  // The flags are Belay's own.
  const layers = reply.layers.filter(({ name }) => name.type !== 'sessionFlags').reverse();
  const merged = (loads: boolean): Config =>
    merge(...layers.filter(({ name }) => (trusted || !name.dotCodexFolder) === loads).map(({ config }) => config));
  return {
    loaded: merged(true),
    untrusted: merged(false),
    projectFolders: layers.flatMap(({ name }) => name.dotCodexFolder ?? []),
  };
}

/** The table under these keys, or an empty one. */
export function tableAt(config: Config, ...keys: string[]): Config {
  return keys.reduce((table, key) => {
    const value = Object.hasOwn(table, key) ? table[key] : undefined;
    return isTable(value) ? value : {};
  }, config);
}

/** As Codex does it: tables are merged at any depth, and otherwise the last value wins. */
export function merge(...configs: Config[]): Config {
  const merged = new Map<string, unknown>();
  for (const [key, value] of configs.flatMap((config) => Object.entries(config))) {
    const before = merged.get(key);
    merged.set(key, isTable(before) && isTable(value) ? merge(before, value) : value);
  }
  return Object.fromEntries(merged);
}

/** The table that holds `value` under these keys, and nothing else. */
export function nest([key, ...rest]: [string, ...string[]], value: unknown): Config {
  const [next, ...deeper] = rest;
  return { [key]: next === undefined ? value : nest([next, ...deeper], value) };
}
