import { parse } from 'smol-toml';
import { z } from 'zod';
import type { Files } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { SessionContext, SettingsPlace } from '../provider.ts';
import { readRestrictions } from '../settings-text.ts';
import { geminiFolder } from './account.ts';

export const SHELL_TOOL = 'run_shell_command';
/** The built-in tools that an allow-list can leave out. The CLI itself removes the rest, where it loads the list. */
const BUILT_IN = [
  ...['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'write_file', 'replace', SHELL_TOOL],
  ...['web_fetch', 'google_web_search', 'activate_skill', 'read_mcp_resource', 'list_mcp_resources', 'mcp_*'],
];
/** Settings may still name a tool by its class. */
const CLASS_NAMES: Record<string, string> = {
  ShellTool: SHELL_TOOL,
  ReadFileTool: 'read_file',
  ReadManyFilesTool: 'read_many_files',
  LSTool: 'list_directory',
  GlobTool: 'glob',
  GrepTool: 'grep_search',
  WriteFileTool: 'write_file',
  EditTool: 'replace',
  WebFetchTool: 'web_fetch',
  WebSearchTool: 'google_web_search',
};

/** The CLI ranks rules by where they come from, and only then by their priority. */
const TIERS = { extension: 2000, workspace: 3000, user: 4000, admin: 5000, absolute: 6000 };
/** The priorities that the CLI gives these settings among the user's rules. */
const PRIORITIES = { core: 240, allowed: 290, confirmationRequired: 350 };

const Rule = z.looseObject({
  toolName: z.union([z.string(), z.array(z.string())]),
  decision: z.string(),
  priority: z.number(),
});
export type Rule = z.infer<typeof Rule>;
const PolicyFile = z.object({ rule: z.array(Rule).default([]) });

const names = z.array(z.string()).optional();
const flag = z.boolean().optional();
const Layer = z.object({
  tools: z.object({ exclude: names, core: names, allowed: names, confirmationRequired: names }).optional(),
  mcp: z.object({ excluded: names }).optional(),
  skills: z.object({ disabled: names }).optional(),
  security: z.object({ disableYoloMode: flag }).optional(),
  admin: z.object({ secureModeEnabled: flag }).optional(),
  policyPaths: names,
  adminPolicyPaths: names,
});
type Layer = z.infer<typeof Layer>;
const Enablement = z.record(z.string(), z.object({ overrides: names }));

export interface Restrictions {
  /** The rules of each file, with priorities that rank them across all files. */
  policies: Rule[][];
  /** The settings file that forbids running with neither approvals nor a sandbox. */
  forbidsFullAuto: string | undefined;
}

export function systemFolder(platform: NodeJS.Platform): string {
  if (platform === 'win32') return 'C:\\ProgramData\\gemini-cli';
  return platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';
}

/** The administrator's defaults, and the settings that outrank all others. */
export function systemSettingsFiles({ env, home, machine }: SettingsPlace['cli']): [string, string] {
  const named = (name: string): string => pathStyle(home).join(systemFolder(machine.platform), name);
  return [
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || named('system-defaults.json'),
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || named('settings.json'),
  ];
}

export async function policyFilesIn(files: Files, path: string): Promise<string[]> {
  if (path.endsWith('.toml')) return [path];
  return (await Promise.all(['.*.toml', '*.toml'].map((pattern) => files.glob(path, pattern)))).flat();
}

/** All that the system's, the user's and the project's settings forbid, whether or not the CLI will load them. */
export async function readAllRestrictions(
  { cli, cwd, trusted }: Pick<SessionContext, 'cli' | 'cwd' | 'trusted'>,
  alsoAllowedCommands: string[],
): Promise<Restrictions> {
  const { files } = cli.machine;
  const { join, resolve } = pathStyle(cwd);
  const readLayer = async (path: string) => ({ path, ...(await readRestrictions(files, path, Layer)) });
  const [defaultsFile, systemFile] = systemSettingsFiles(cli);
  const [defaults, user, system, project] = await Promise.all([
    readLayer(defaultsFile),
    readLayer(geminiFolder(cli, 'settings.json')),
    readLayer(systemFile),
    readLayer(join(cwd, '.gemini', 'settings.json')),
  ]);

  async function readPolicies(places: string[], tier: number): Promise<Rule[][]> {
    const found = await Promise.all(
      places.map((place) => policyFilesIn(files, resolve(cwd, underHome(place, cli.home)))),
    );
    const policies = await Promise.all(found.flat().map((path) => readRestrictions(files, path, PolicyFile, parse)));
    return policies.map(({ rule }) => rule.map((each) => ({ ...each, priority: tier + each.priority })));
  }
  async function policiesOf(layers: Layer[], fallback: string[]): Promise<Rule[][]> {
    const named = layers.flatMap(({ policyPaths = [] }) => policyPaths);
    const administered = layers.flatMap(({ adminPolicyPaths = [] }) => adminPolicyPaths);
    return [
      ...(await readPolicies(named.length > 0 ? named : fallback, TIERS.user)),
      ...(await readPolicies(administered, TIERS.admin)),
    ];
  }

  const layers = [defaults, user, system, project];
  const fromSettings = layers.map((layer) => rulesOfSettings(layer, alsoAllowedCommands));
  const own = [
    ...fromSettings,
    ...(await policiesOf([defaults, user, system], [geminiFolder(cli, 'policies')])),
    ...(await readPolicies(await extensionPolicyFolders(cli, cwd), TIERS.extension)),
  ];
  const ofProject = [
    ...(await policiesOf([project], [])),
    ...(await readPolicies([join(cwd, '.gemini', 'policies')], TIERS.workspace)),
  ];
  return {
    policies: [...own, ...(trusted ? ofProject : ofProject.map((rules) => neverLoosening(own.flat(), rules)))],
    forbidsFullAuto: layers.find(({ security, admin }) => security?.disableYoloMode || admin?.secureModeEnabled)?.path,
  };
}

/** Leaves out each exception of an untrusted project that would outrank one of the user's restrictions. */
function neverLoosening(own: Rule[], project: Rule[]): Rule[] {
  const lowest = Math.min(...own.filter(({ decision }) => decision !== 'allow').map(({ priority }) => priority));
  return project.filter(({ decision, priority }) => decision === 'deny' || priority < lowest);
}

async function extensionPolicyFolders(cli: SessionContext['cli'], cwd: string): Promise<string[]> {
  const { files } = cli.machine;
  const { basename, dirname, join } = pathStyle(cli.home);
  const root = geminiFolder(cli, 'extensions');
  const folders = await files.glob(root, '*/policies');
  if (folders.length === 0) return [];
  const switches = await readRestrictions(files, join(root, 'extension-enablement.json'), Enablement);
  // An override reads `!/some/folder/*` to turn the extension off there, and the last that applies wins.
  const here = `/${cwd.replaceAll('\\', '/').replace(/^\//, '')}/`;
  const applies = (override: string): boolean => {
    const place = override.replace(/^!/, '');
    return place.endsWith('*') ? here.startsWith(place.slice(0, -1)) : here === place;
  };
  return folders.filter(
    (folder) => !switches[basename(dirname(folder))]?.overrides?.findLast(applies)?.startsWith('!'),
  );
}

/** Only denials and questions, so that the settings of several files can only add up. */
function rulesOfSettings({ tools = {}, mcp = {}, skills = {} }: Layer, alsoAllowedCommands: string[]): Rule[] {
  const absolute = { decision: 'deny', priority: TIERS.absolute };
  const rules: Rule[] = [
    ...readEntries(tools.exclude).map(({ toolName, commandPrefix }) => ({
      ...absolute,
      toolName,
      ...(commandPrefix && { commandPrefix }),
    })),
    ...(mcp.excluded ?? []).map((mcpName) => ({ ...absolute, toolName: '*', mcpName })),
    ...(skills.disabled ?? []).map((name) => ({
      ...absolute,
      toolName: 'activate_skill',
      argsPattern: literal(`"name":${JSON.stringify(name)}`),
    })),
    ...readEntries(tools.confirmationRequired).map(({ toolName }) => ({
      toolName,
      decision: 'ask_user',
      priority: TIERS.user + PRIORITIES.confirmationRequired,
    })),
  ];
  for (const list of ['core', 'allowed'] as const) {
    const entries = readEntries(tools[list]);
    const denial = { decision: 'deny', priority: TIERS.user + PRIORITIES[list] };
    const unlisted = BUILT_IN.filter(
      (name) => !entries.some(({ toolName }) => toolName.startsWith(name.replace('*', ''))),
    );
    if (list === 'core' && tools.core && unlisted.length > 0) rules.push({ ...denial, toolName: unlisted });
    // Naming some commands in either list makes the CLI deny all others.
    const prefixes = entries
      .filter(({ toolName }) => toolName === SHELL_TOOL)
      .map(({ commandPrefix }) => commandPrefix);
    if (prefixes.length === 0 || !prefixes.every((prefix) => prefix !== undefined)) continue;
    const allowed = [...prefixes, ...alsoAllowedCommands].map((prefix) => JSON.stringify(prefix).slice(1, -1));
    rules.push({ ...denial, toolName: SHELL_TOOL, commandRegex: startsWithNoneOf(allowed) });
  }
  return rules;
}

/** An entry reads `write_file` or `run_shell_command(git push)`. */
function readEntries(entries: string[] = []): { toolName: string; commandPrefix?: string }[] {
  return entries.filter(Boolean).map((entry) => {
    const [, name = entry, argument] = /^([\w-]+)\((.*)\)$/.exec(entry) ?? [];
    const toolName = Object.hasOwn(CLASS_NAMES, name) ? (CLASS_NAMES[name] ?? name) : name;
    return { toolName, commandPrefix: (toolName === SHELL_TOOL && argument) || undefined };
  });
}

/** Matches a JSON string's content unless it starts with one of these as whole words. The CLI's RE2 has no lookahead. */
export function startsWithNoneOf(prefixes: string[]): string {
  const wordEnds = prefixes.includes('') ? [' ', '"'] : [];
  const nextSigns = [...new Set(prefixes.flatMap(([first]) => first ?? []))].filter((sign) => !wordEnds.includes(sign));
  const branches = nextSigns.map((sign) => {
    const rests = prefixes.filter((prefix) => prefix.startsWith(sign)).map((prefix) => prefix.slice(sign.length));
    return literal(sign) + startsWithNoneOf(rests);
  });
  const expected = literal([...wordEnds, ...nextSigns].join('')).replaceAll('-', '\\-');
  return `(?:${[`[^${expected}]`, ...branches].join('|')})`;
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
