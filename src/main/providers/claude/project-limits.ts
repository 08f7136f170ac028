import { z } from 'zod';
import { pathStyle } from '../../machines/paths/folders.ts';
import { valueAt } from '../../storage/config-formats/format.ts';
import { Fields, type SettingsFile } from './settings-files.ts';

// The CLI loads a project's settings whole or not at all, so what they forbid is copied into Belay's own.
// Nothing is copied that runs a program or allows anything, and nothing of a shape that the CLI would reject.

type Reader = (value: unknown, base: string) => unknown;

const Name = z.string().min(1);
const Names = z.union([Name, z.tuple([Name], Name)]);

const only =
  (strict: unknown): Reader =>
  (value) =>
    value === strict ? value : undefined;

/** Keeps the entries that fit, so that one mistake does not take the others with it. */
function listOf<T>(entry: z.ZodType<T>, anchor: (entry: T, base: string) => unknown = (same) => same): Reader {
  return (value, base) => {
    const entries = (Array.isArray(value) ? value : [value]).flatMap((each) => entry.safeParse(each).data ?? []);
    return entries.length > 0 ? entries.flatMap((each) => anchor(each as T, base)) : undefined;
  };
}

const ANCHORED = /^(Read|Edit|Write|NotebookEdit|Glob|Grep)\(\/(?!\/)/;

/** In a rule, one leading slash means the project and two mean the root. A drive is written `//c`. */
function anchorRule(rule: string, base: string): string[] {
  const folder = pathStyle(base).sep === '/' ? base : base.replaceAll('\\', '/').replace(/^(\w):/, '/$1');
  const under = (root: string): string => rule.replace(ANCHORED, (_, tool) => `${tool}(/${root.replace(/\/$/, '')}/`);
  // In a folder such as `[id]`, the CLI's tools need the name escaped and its sandbox needs it plain.
  return [...new Set([under(folder.replace(/[*?[\]\\]/g, '\\$&')), under(folder)])];
}

function anchorPath(path: string, base: string): string {
  return /^[~/]/.test(path) ? path : pathStyle(base).resolve(base, path);
}

const rules = listOf(Name, anchorRule);
const paths = listOf(Name, anchorPath);
const pathRules = listOf(
  z.union([Name.transform((path) => ({ path })), z.object({ path: Names, access: z.literal('write').optional() })]),
  (rule, base) => ({ ...rule, path: [rule.path].flat().map((path) => anchorPath(path, base)) }),
);
const hostRules = listOf(
  z.union([Name, z.object({ domain: Names, access: z.literal('write').optional(), path: Names.optional() })]),
);
const Server = z.union([
  z.object({ serverName: z.string().regex(/^[\w-]+$/) }),
  z.object({ serverCommand: z.tuple([Name], Name) }),
  z.object({ serverUrl: Name }),
]);

const LIMITS: Record<string, Reader> = {
  'permissions.deny': rules,
  'permissions.ask': rules,
  'permissions.disableBypassPermissionsMode': only('disable'),
  'permissions.blockReadsOutsideWorkingDirectories': only(true),
  'permissions.blockWritesOutsideWorkingDirectories': only(true),
  'sandbox.enabled': only(true),
  'sandbox.failIfUnavailable': only(true),
  'sandbox.allowUnsandboxedCommands': only(false),
  'sandbox.filesystem.denyRead': paths,
  'sandbox.filesystem.denyWrite': paths,
  'sandbox.filesystem.deny': pathRules,
  'sandbox.filesystem.ask': pathRules,
  'sandbox.network.deniedDomains': listOf(Name),
  'sandbox.network.deny': hostRules,
  'sandbox.network.ask': hostRules,
  // A masked credential is sent to hosts that the project names, so it is denied instead.
  'sandbox.credentials.files': listOf(z.object({ path: Name }), ({ path }, base) => ({
    path: anchorPath(path, base),
    mode: 'deny',
  })),
  'sandbox.credentials.envVars': listOf(z.object({ name: z.string().regex(/^[a-z_]\w*$/i) }), ({ name }) => ({
    name,
    mode: 'deny',
  })),
  deniedMcpServers: listOf(Server),
  deniedModels: listOf(Name),
  claudeMdExcludes: listOf(Name),
  disableClaudeAiConnectors: only(true),
  disableSkillShellExecution: only(true),
  disableWorkflows: only(true),
  disableArtifact: only(true),
};

export function settingAt(values: unknown, key: string): unknown {
  return valueAt(values, key.split('.'));
}

/** All that these files forbid, as settings that hold wherever they are stored. */
export function limitsIn(files: SettingsFile[]): Fields {
  const limits: Fields = {};
  for (const [key, read] of Object.entries(LIMITS)) {
    const found = files.map(({ values, base }) => read(settingAt(values, key), base)).filter((it) => it !== undefined);
    if (found.length > 0) setAt(limits, key, Array.isArray(found[0]) ? found.flat() : found[0]);
  }
  return limits;
}

function setAt(values: Fields, key: string, value: unknown): void {
  const [name = '', ...rest] = key.split('.');
  if (rest.length === 0) {
    values[name] = value;
    return;
  }
  const inner = Fields.parse(values[name]);
  setAt(inner, rest.join('.'), value);
  values[name] = inner;
}

/** Whether the settings forbid something that only the CLI's sandbox can keep from happening. */
export function insistsOnSandbox(files: SettingsFile[]): boolean {
  const { enabled, failIfUnavailable, ...bans } = Fields.parse(limitsIn(files).sandbox);
  return enabled === true && Object.keys(bans).length > 0;
}
