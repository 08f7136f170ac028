import { type Access, isSandboxed } from '../../../shared/access.ts';
import type { AcpAgent } from '../../../shared/settings.ts';
import { connect } from '../acp/connection.ts';
import type { AcpLaunch } from '../acp/descriptor.ts';
import type { Provider } from '../provider.ts';
import { findByCommand } from './catalogue.ts';
import { openCustomSession } from './session.ts';

/** An agent from Settings, which speaks ACP and may be in the catalogue. */
export function customAcpProvider(id: string, agent: AcpAgent): Provider {
  const label = agent.label ?? id;
  const launch: AcpLaunch = { label, args: agent.args, signInHint: 'Sign in with its own command in a terminal.' };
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
    capabilities: {
      options: ['model', 'effort', 'addDirs', 'slashCommands'],
      features: ['context', 'commands'],
      targets: true,
    },
    refuseAccess: (access) => refuseAccess(label, access),
    async probe(cli) {
      // Sign-in and models show only in a conversation, which would be left in the agent's history.
      (await connect(cli, launch)).close();
      return { signedIn: null, payer: null, models: [], quota: [] };
    },
    open: (context) => openCustomSession(context, launch, known),
  };
}

function refuseAccess(label: string, access: Access): string | null {
  if (access.sandbox === 'read-only') {
    return `Belay cannot vouch that ${label} asks before it writes, so it cannot make it read-only. Use sandbox "workspace-write" with approvals "ask".`;
  }
  return isSandboxed(access)
    ? `${label} has no sandbox that Belay can turn on, so it cannot work unasked and stay in its folder. Use approvals "ask".`
    : null;
}
