import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { describeAccess } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import { mayLeadInto } from '../../machines/paths/real-paths.ts';
import { isUnrestricted } from '../acp/levels.ts';
import type { SessionContext } from '../provider.ts';
import { agentDefinitions } from './agents.ts';
import {
  configFolder,
  enabledPlugins,
  findFiles,
  isStrict,
  readConfig,
  readSettings,
  settingsPath,
} from './user-config.ts';
import { has, SINCE } from './version.ts';

/** `hook` is stream-json with every call put to Belay first; `open` is stream-json with nothing to enforce. */
export type Route = { transport: 'acp' | 'open' } | { transport: 'hook'; because: string };

type Context = Pick<SessionContext, 'cwd' | 'options' | 'trusted'> & {
  cli: Pick<SessionContext['cli'], 'home' | 'env' | 'version'>;
};

const OWN_FOLDERS = '{.agents,.agent,_agents,_agent}';
const EXECUTABLE_CONFIG = `${OWN_FOLDERS}/{hooks.json,mcp_config.json,plugins,plugins.json,agents,agents.json}`;
const DecidingHook = z.object({ enabled: z.literal(true).optional(), PreToolUse: z.array(z.unknown()).min(1) });

/** Picks the way of driving `agy` that can hold the run to its access level, and throws if none can. */
export function chooseRoute(context: Context): Route {
  const { access, plan } = context.options;
  const folders = projectFolders(context);
  if (!context.trusted) refuseProjectConfig(folders);
  const guarded = plan || !isUnrestricted(access);
  if (guarded) refuseBlanketApproval(context, folders);
  const because = lackOfAcp(context) ?? (guarded ? unaskedOverAcp(context) : null);
  if (because === null) return { transport: 'acp' };
  return guarded ? { transport: 'hook', because } : { transport: 'open' };
}

/** `agy` looks for a project's configuration from each workspace folder up to the root of its repository. */
function projectFolders({ cwd, options, cli }: Context): string[] {
  return [cwd, ...options.addDirs]
    .flatMap((start) => {
      const climbed: string[] = [];
      for (let folder = start; folder !== climbed.at(-1); folder = dirname(folder)) {
        climbed.push(folder);
        if (existsSync(join(folder, '.git'))) return climbed;
      }
      return start;
    })
    .filter((folder) => folder !== cli.home);
}

function refuseProjectConfig(folders: string[]): void {
  const [found] = folders.flatMap((folder) => findFiles(folder, EXECUTABLE_CONFIG));
  if (!found) return;
  throw new FailureError(
    'unsupported',
    `Antigravity would load ${found}, which can start programs, and cannot be told not to. Trust that folder in Belay's Settings.`,
  );
}

function refuseBlanketApproval({ cli: { home }, options }: Context, folders: string[]): void {
  const refusal = (cause: string, remedy: string): FailureError => {
    const level = isUnrestricted(options.access) ? 'plan first' : describeAccess(options.access);
    return new FailureError('unsupported', `Antigravity cannot be held to "${level}": ${cause}. ${remedy}.`);
  };
  const { toolPermission = '' } = readSettings(home);
  const sandboxedAsAsked = options.access.sandbox === 'workspace-write' && options.access.approvals === 'auto';
  if (toolPermission === 'always-proceed' || (toolPermission === 'proceed-in-sandbox' && !sandboxedAsAsked)) {
    const cause = `"toolPermission" is "${toolPermission}" in ${settingsPath(home)}`;
    throw refusal(cause, 'Remove that setting, or give the run wider access');
  }
  const hookFiles = [
    ...[configFolder(home), ...enabledPlugins(home).map(({ folder }) => folder)].map((each) =>
      join(each, 'hooks.json'),
    ),
    ...folders.flatMap((each) => findFiles(each, [`${OWN_FOLDERS}/hooks.json`, `${OWN_FOLDERS}/plugins/*/hooks.json`])),
  ];
  for (const path of hookFiles) {
    const [name] = Object.entries(readConfig(path)).find(([, hook]) => DecidingHook.safeParse(hook).success) ?? [];
    if (name === undefined) continue;
    const cause = `the PreToolUse hook "${name}" in ${path} can approve a call before Belay sees it`;
    throw refusal(cause, 'Set "enabled": false on that hook, or give the run wider access');
  }
}

function lackOfAcp({ cli, options }: Context): string | null {
  if (!has(cli, 'acp')) return `this version is older than ${SINCE.acp}`;
  if (options.project !== undefined || options.newProject) return 'it names a project';
  return options.slashCommands ? 'it uses slash commands' : null;
}

/** Over ACP, Belay hears only of what `agy` chooses to ask. A hook's denial holds over all of these. */
function unaskedOverAcp({ cli: { home, env }, cwd, options }: Context): string | null {
  const config = configFolder(home);
  const ruled = [settingsPath(home), ...findFiles(config, ['config.json', 'projects/*.json'])];
  const path = ruled.find((each) => allowsChanges(readConfig(each)));
  if (path) return `${path} has allow rules`;
  const agent = agentDefinitions(home).find(({ commandExecutionPolicy, hooks }) => commandExecutionPolicy || hooks);
  if (agent) return `the agent "${agent.name}" has its own command policy or hooks`;
  const { sandbox, approvals } = options.access;
  if (approvals === 'auto' && isStrict(home)) return '"toolPermission" is "strict"';
  if (sandbox === 'workspace-write' && approvals === 'auto') return options.plan ? 'it must plan first' : null;
  if (readSettings(home).enableTerminalSandbox) return 'sandboxed commands run unasked';
  const temp = env.TMPDIR ?? env.TEMP ?? '/tmp';
  const inTemp = [cwd, ...options.addDirs].some((folder) => mayLeadInto(temp, folder));
  return inTemp ? 'writes to the temporary folder are never asked about' : null;
}

/** The shared and per-project files have no documented shape, so an `allow` list counts at any depth. */
function allowsChanges(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, inner]) =>
    key === 'allow' && Array.isArray(inner) ? inner.some((rule) => !/^read_/.test(String(rule))) : allowsChanges(inner),
  );
}
