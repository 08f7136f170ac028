import { type Access, isSandboxed } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import type { AcpAgent } from '../../../shared/settings.ts';
import { connect } from '../acp/connection.ts';
import type { AcpLaunch } from '../acp/descriptor.ts';
import { authenticate, signInMethods } from '../acp/sign-in.ts';
import type { Provider, SessionContext } from '../provider.ts';
import { presentInProject } from '../untrusted.ts';
import { type CatalogueEntry, findByCommand } from './catalogue.ts';
import { openCustomSession } from './session.ts';

const CAPABILITIES: Provider['capabilities'] = {
  options: ['model', 'effort', 'addDirs', 'slashCommands'],
  features: ['context', 'commands'],
};
/** Sign-in and models show only in a conversation, which would be left in the agent's history. */
const UNKNOWN_ACCOUNT = { signedIn: null, payer: null, models: [], quota: [] };

export function catalogueProvider(entry: CatalogueEntry): Provider {
  const { id, label, minVersion, passEnv, dropEnv, terminal, args, signInHint } = entry;
  return {
    ...{ id, label, minVersion, passEnv, dropEnv, terminal },
    command: entry.programs[0] ?? id,
    isOptional: true,
    installHint: `Install or upgrade it with "npm install -g ${entry.npmPackage}".`,
    capabilities: CAPABILITIES,
    refuseAccess: (access) => refuseSandboxed(label, access),
    async probe(cli) {
      (await connect(cli, { label, args, signInHint })).close();
      return UNKNOWN_ACCOUNT;
    },
    async open(context) {
      await refuseProjectConfig(context, entry);
      const limits = context.options.access.sandbox === 'read-only' ? entry.readOnlyArgs : [];
      return openCustomSession(context, { label, args: [...args, ...limits], signInHint }, entry);
    },
  };
}

async function refuseProjectConfig(context: SessionContext, { label, projectConfig }: CatalogueEntry): Promise<void> {
  const [found] = context.trusted ? [] : await presentInProject(context, projectConfig);
  if (!found) return;
  const cause = `${label} would load the project's ${found}, which can start programs.`;
  throw new FailureError('unsupported', `${cause} Trust this folder in Belay's Settings, or use another provider.`);
}

/** An agent from Settings, which speaks ACP and may be in the catalogue. */
export function customAcpProvider(id: string, agent: AcpAgent): Provider {
  const label = agent.label ?? id;
  const launch: AcpLaunch = {
    label,
    args: agent.args,
    authMethod: agent.authMethod,
    signInHint: `Sign in on the Providers screen or in a terminal. If it must sign in at each start, set acpAgents.${id}.authMethod.`,
  };
  const known = findByCommand(agent);
  const asking = known
    ? `Belay puts ${label} in its asking mode.`
    : `Unproven: Belay does not know ${label}, and ACP does not oblige an agent to ask. Set it up to ask.`;
  return {
    id,
    label,
    command: agent.command,
    minVersion: null,
    installHint: `Install ${agent.command}, or correct acpAgents.${id}.command in Settings.`,
    notice: `${asking} Belay can vouch only for what ${label} asks, and stops a run in which it is seen to write unasked. It loads a project's settings whether or not you trust the project.`,
    passEnv: agent.passEnv,
    capabilities: CAPABILITIES,
    refuseAccess: (access) => refuseAccess(label, access),
    async probe(cli) {
      const connection = await connect(cli, launch);
      connection.close();
      return { ...UNKNOWN_ACCOUNT, signInMethods: signInMethods(connection, launch) };
    },
    authenticate: async (cli, method) =>
      authenticate(await connect(cli, { ...launch, signInHint: 'Try another way to sign in.' }), launch, method),
    open: (context) => openCustomSession(context, launch, known),
  };
}

function refuseAccess(label: string, access: Access): string | null {
  if (access.sandbox === 'read-only') {
    return `Belay cannot vouch that ${label} asks before it writes, so it cannot make it read-only. Use sandbox "workspace-write" with approvals "ask".`;
  }
  return refuseSandboxed(label, access);
}

function refuseSandboxed(label: string, access: Access): string | null {
  return isSandboxed(access)
    ? `${label} has no sandbox that Belay can turn on, so it cannot work unasked and stay in its folder. Use approvals "ask".`
    : null;
}
