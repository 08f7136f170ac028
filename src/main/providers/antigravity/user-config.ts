import { type ParseError, parse } from 'jsonc-parser';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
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

const MANIFESTS = ['.antigravity-plugin/plugin.json', '.gemini-plugin/plugin.json', 'plugin.json'];
const Manifest = z.object({ name: text, description: text, disabled: flag });
const Switches = z.object({ plugins: lenient(z.record(z.string(), z.object({ enabled: flag }))) });

export interface Plugin {
  name: string;
  description: string;
  folder: string;
}

/** A user's home folder, on the machine where `agy` runs. */
export interface UserHome {
  home: string;
  machine: { files: Files };
}

export const under = (folder: string, ...names: string[]): string => pathStyle(folder).join(folder, ...names);
export const configFolder = (home: string): string => under(home, '.gemini', 'config');
export const dataFolder = (home: string): string => under(home, '.gemini', 'antigravity-cli');
export const settingsPath = (home: string): string => under(dataFolder(home), 'settings.json');

export async function findFiles(files: Files, folders: string[], patterns: string[]): Promise<string[]> {
  return (await Promise.all(folders.flatMap((folder) => patterns.map((each) => files.glob(folder, each))))).flat();
}

/** An absent file reads as `{}`. One that cannot be understood throws, since it may grant anything. */
export async function readConfig(files: Files, path: string): Promise<Record<string, unknown>> {
  const source = await readText(files, path);
  const errors: ParseError[] = [];
  const value = parse(source ?? '', errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (source !== undefined && errors.length === 0 && typeof value === 'object' && !Array.isArray(value)) return value;
  const cause = source === undefined ? 'no readable text file' : 'not a JSON object';
  throw new FailureError('unsupported', `Cannot read ${path}: ${cause}. Mend or remove the file.`);
}

export async function readSettings({ home, machine }: UserHome): Promise<Settings> {
  return Settings.parse(await readConfig(machine.files, settingsPath(home)));
}

/** The user wants to review everything but reading, so no level of Belay's may free an edit. */
export async function isStrict(user: UserHome): Promise<boolean> {
  return (await readSettings(user)).toolPermission === 'strict';
}

/** `agy` ignores the key unless its settings also choose it. */
export async function usesApiKey(cli: Cli): Promise<boolean> {
  return Boolean(cli.env.GEMINI_API_KEY) && (await readSettings(cli)).modelProvider === 'gemini';
}

/** Read from disk, since `agy plugin list` has had several formats. A switch in `config.json` wins over the manifest. */
export async function enabledPlugins({ home, machine: { files } }: UserHome): Promise<Plugin[]> {
  const { plugins } = Switches.parse(await readConfig(files, under(configFolder(home), 'config.json')));
  async function ifEnabled(folder: string): Promise<Plugin[]> {
    if ((await files.kindOf(folder)) !== 'folder') return [];
    const id = pathStyle(folder).basename(folder);
    const [path] = await findFiles(files, [folder], MANIFESTS);
    const { name = id, description = '', disabled } = Manifest.parse(path ? await readConfig(files, path) : {});
    return (plugins?.[id]?.enabled ?? !disabled) ? [{ name, description, folder }] : [];
  }
  return (await Promise.all((await files.glob(configFolder(home), 'plugins/*')).map(ifEnabled))).flat();
}

/** The user's own folder of agents and hooks, and those of their plugins. */
export async function customFolders(user: UserHome): Promise<string[]> {
  return [configFolder(user.home), ...(await enabledPlugins(user)).map(({ folder }) => folder)];
}
