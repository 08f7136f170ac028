import { globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { z } from 'zod';
import { FailureError, messageOf } from '../../../shared/failure.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { lenient } from '../acp/protocol.ts';

const text = lenient(z.string());
const flag = lenient(z.boolean());

const Settings = z.looseObject({
  toolPermission: text,
  enableTerminalSandbox: flag,
  modelProvider: text,
  disableSlashCommands: flag,
});
export type Settings = z.infer<typeof Settings>;

const Manifest = z.object({ name: text, description: text, disabled: flag });
const Switches = z.object({ plugins: lenient(z.record(z.string(), z.object({ enabled: flag }))) });

export interface Plugin {
  name: string;
  description: string;
  folder: string;
}

export const configFolder = (home: string): string => join(home, '.gemini', 'config');
export const dataFolder = (home: string): string => join(home, '.gemini', 'antigravity-cli');
export const settingsPath = (home: string): string => join(dataFolder(home), 'settings.json');

export function findFiles(folder: string, patterns: string | string[]): string[] {
  return globSync(patterns, { cwd: folder })
    .sort()
    .map((match) => join(folder, match));
}

/** An absent file reads as `{}`. One that cannot be understood throws, since it may grant anything. */
export function readConfig(path: string): Record<string, unknown> {
  try {
    const errors: ParseError[] = [];
    const source = readFileSync(path, 'utf8').replace(/^\ufeff/, '');
    const value = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    if (errors.length > 0 || typeof value !== 'object' || Array.isArray(value)) throw new Error('not a JSON object');
    return value;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return {};
    throw new FailureError('unsupported', `Cannot read ${path}: ${messageOf(error)}. Mend or remove the file.`);
  }
}

export function readSettings(home: string): Settings {
  return Settings.parse(readConfig(settingsPath(home)));
}

/** The user wants to review everything but reading, so no level of Belay's may free an edit. */
export function isStrict(home: string): boolean {
  return readSettings(home).toolPermission === 'strict';
}

/** `agy` ignores the key unless its settings also choose it. */
export function usesApiKey({ home, env }: Pick<Cli, 'home' | 'env'>): boolean {
  return Boolean(env.GEMINI_API_KEY) && readSettings(home).modelProvider === 'gemini';
}

/** Read from disk, since `agy plugin list` has had several formats. A switch in `config.json` wins over the manifest. */
export function enabledPlugins(home: string): Plugin[] {
  const { plugins } = Switches.parse(readConfig(join(configFolder(home), 'config.json')));
  return findFiles(configFolder(home), 'plugins/*/').flatMap((folder) => {
    const [path] = findFiles(folder, ['plugin.json', '.{antigravity,gemini}-plugin/plugin.json']);
    const { name = basename(folder), description = '', disabled } = Manifest.parse(path ? readConfig(path) : {});
    return (plugins?.[basename(folder)]?.enabled ?? !disabled) ? [{ name, description, folder }] : [];
  });
}
