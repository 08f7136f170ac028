import { z } from 'zod';
import { describeAccess } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import { lineage } from '../../machines/paths/folders.ts';
import { mayLeadIntoFolder } from '../../machines/paths/leads.ts';
import { isUnrestricted } from '../acp/levels.ts';
import type { SessionContext } from '../provider.ts';
import { agentDefinitions } from './agents.ts';
import {
  configFolder,
  customFolders,
  findFiles,
  isStrict,
  readConfig,
  readSettings,
  settingsPath,
  type UserHome,
  under,
} from './user-config.ts';
import { has, SINCE } from './version.ts';

/** `hook` is stream-json with every call put to Belay first; `open` is stream-json with nothing to enforce. */
export type Route = { transport: 'acp' | 'open' } | { transport: 'hook'; because: string };

type Context = Pick<SessionContext, 'cwd' | 'options' | 'trusted'> & {
  cli: UserHome & Pick<SessionContext['cli'], 'env' | 'version'>;
};

const OWN_FOLDERS = ['.agent', '.agents', '_agent', '_agents'];
const EXECUTABLE_CONFIG = ['hooks.json', 'mcp_config.json', 'plugins', 'plugins.json', 'agents', 'agents.json'];
const DecidingHook = z.object({ enabled: z.literal(true).optional(), PreToolUse: z.array(z.unknown()).min(1) });

/** Picks the way of driving `agy` that can hold the run to its access level, and throws if none can. */
export async function chooseRoute(context: Context): Promise<Route> {
  const { access, plan } = context.options;
  const folders = await projectConfigFolders(context);
  if (!context.trusted) await refuseProjectConfig(context, folders);
  const guarded = plan || !isUnrestricted(access);
  if (guarded) await refuseBlanketApproval(context, folders);
  const because = lackOfAcp(context) ?? (guarded ? await unaskedOverAcp(context) : null);
  if (because === null) return { transport: 'acp' };
  return guarded ? { transport: 'hook', because } : { transport: 'open' };
}

/** `agy` looks for a project's configuration from each workspace folder up to the root of its repository. */
async function projectConfigFolders({ cwd, options, cli }: Context): Promise<string[]> {
  const { files } = cli.machine;
  async function climb(start: string): Promise<string[]> {
    const above = lineage(start);
    const marks = await Promise.all(above.map((folder) => files.kindOf(under(folder, '.git'))));
    return above.slice(0, Math.max(1, marks.findIndex(Boolean) + 1));
  }
  const folders = (await Promise.all([cwd, ...options.addDirs].map(climb))).flat();
  const projects = folders.filter((folder) => folder !== cli.home);
  return findFiles(files, projects, OWN_FOLDERS);
}

async function refuseProjectConfig({ cli }: Context, folders: string[]): Promise<void> {
  const [found] = await findFiles(cli.machine.files, folders, EXECUTABLE_CONFIG);
  if (!found) return;
  throw new FailureError(
    'unsupported',
    `Antigravity would load ${found}, which can start programs, and cannot be told not to. Trust that folder in Belay's Settings.`,
  );
}

async function refuseBlanketApproval({ cli, options }: Context, folders: string[]): Promise<void> {
  const { files } = cli.machine;
  const refusal = (cause: string, remedy: string): FailureError => {
    const level = isUnrestricted(options.access) ? 'plan first' : describeAccess(options.access);
    return new FailureError('unsupported', `Antigravity cannot be held to "${level}": ${cause}. ${remedy}.`);
  };
  const { toolPermission = '' } = await readSettings(cli);
  const sandboxedAsAsked = options.access.sandbox === 'workspace-write' && options.access.approvals === 'auto';
  if (toolPermission === 'always-proceed' || (toolPermission === 'proceed-in-sandbox' && !sandboxedAsAsked)) {
    const cause = `"toolPermission" is "${toolPermission}" in ${settingsPath(cli.home)}`;
    throw refusal(cause, 'Remove that setting, or give the run wider access');
  }
  const hookFiles = [
    ...(await customFolders(cli)).map((folder) => under(folder, 'hooks.json')),
    ...(await findFiles(files, folders, ['hooks.json', 'plugins/*/hooks.json'])),
  ];
  for (const path of hookFiles) {
    const hooks = Object.entries(await readConfig(files, path));
    const [name] = hooks.find(([, hook]) => DecidingHook.safeParse(hook).success) ?? [];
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
async function unaskedOverAcp({ cli, cwd, options }: Context): Promise<string | null> {
  const { home, env } = cli;
  const { files } = cli.machine;
  const shared = await findFiles(files, [configFolder(home)], ['config.json', 'projects/*.json']);
  for (const path of [settingsPath(home), ...shared]) {
    if (allowsChanges(await readConfig(files, path))) return `${path} has allow rules`;
  }
  const agent = (await agentDefinitions(cli)).find((each) => each.commandExecutionPolicy || each.hooks);
  if (agent) return `the agent "${agent.name}" has its own command policy or hooks`;
  const { sandbox, approvals } = options.access;
  if (approvals === 'auto' && (await isStrict(cli))) return '"toolPermission" is "strict"';
  if (sandbox === 'workspace-write' && approvals === 'auto') return options.plan ? 'it must plan first' : null;
  if ((await readSettings(cli)).enableTerminalSandbox) return 'sandboxed commands run unasked';
  const temp = env.TMPDIR ?? env.TEMP ?? '/tmp';
  const inTemp = await Promise.all([cwd, ...options.addDirs].map((each) => mayLeadIntoFolder(files, temp, each)));
  return inTemp.includes(true) ? 'writes to the temporary folder are never asked about' : null;
}

/** The shared and per-project files have no documented shape, so an `allow` list counts at any depth. */
function allowsChanges(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, inner]) =>
    key === 'allow' && Array.isArray(inner) ? inner.some((rule) => !/^read_/.test(String(rule))) : allowsChanges(inner),
  );
}
