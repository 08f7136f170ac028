import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** What a test chooses about the fake, in `~/.fake-agy/setup.json`. */
export interface FakeSetup {
  version: string;
  signedIn: boolean;
  /** The network is down. */
  offline?: boolean;
  /** The system has no terminal sandbox. */
  noSandbox?: boolean;
  /** Hooks are listed but never run, as quoted ones were on Windows. */
  skipsHooks?: boolean;
}

export interface Settings {
  toolPermission?: string;
  agentMode?: string;
  modelProvider?: string;
  enableTerminalSandbox?: boolean;
  disableSlashCommands?: boolean;
  trustedWorkspaces?: string[];
  permissions?: { allow?: string[]; ask?: string[] };
}

export const CONFIG = join(homedir(), '.gemini', 'config');
export const DATA = join(homedir(), '.gemini', 'antigravity-cli');
const OWN = join(homedir(), '.fake-agy');

export function readJson<T>(path: string): T | undefined {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8').replace(/^\ufeff/, '')) : undefined;
}

export function write(path: string, content: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

export function append(path: string, row: unknown) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${JSON.stringify(row)}\n`);
}

export const entries = (folder: string) =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

export const log = (name: 'launches' | 'requests' | 'browser', row: unknown) => append(join(OWN, `${name}.jsonl`), row);
export const print = (value: unknown) => void process.stdout.write(`${JSON.stringify(value)}\n`);

export const setup = readJson<FakeSetup>(join(OWN, 'setup.json')) as FakeSetup;
export const savedSettings = readJson<Settings>(join(DATA, 'settings.json')) ?? {};
export const usesApiKey = savedSettings.modelProvider === 'gemini' && Boolean(process.env.GEMINI_API_KEY);
export const hasCredential = setup.signedIn || usesApiKey;

export const since = (version: string) => setup.version.localeCompare(version, 'en', { numeric: true }) >= 0;

export const FAMILIES: Record<string, { name: string; efforts: string[] }> = {
  'gemini-3.8-flash': { name: 'Gemini 3.8 Flash', efforts: ['high', 'medium', 'low'] },
  'gemini-3.1-pro': { name: 'Gemini 3.1 Pro', efforts: ['high', 'low'] },
  'claude-sonnet-4-6': { name: 'Claude Sonnet 4.6 (Thinking)', efforts: [] },
};

export const MODELS = Object.entries(FAMILIES).flatMap(([id, { name, efforts }]) =>
  efforts.length === 0
    ? [{ id, label: name }]
    : efforts.map((effort) => ({ id: `${id}-${effort}`, label: `${name} (${effort})` })),
);

export function agentNames() {
  const folders = [CONFIG, ...entries(join(CONFIG, 'plugins'))].map((root) => join(root, 'agents'));
  return folders
    .flatMap(entries)
    .map((path) => (path.endsWith('.md') ? path : join(path, 'agent.md')))
    .flatMap((path) => /^name: *(\S+)/m.exec(readFileSync(path, 'utf8'))?.[1] ?? []);
}
