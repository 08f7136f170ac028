import { FailureError } from '../../../shared/failure.ts';
import { openAcpSession } from '../acp/session.ts';
import type { Provider, Session, SessionContext } from '../provider.ts';
import { probe } from './account.ts';
import { acpDescriptor } from './acp-descriptor.ts';
import { listAgents, resolveAgent } from './agents.ts';
import { requireOrigin } from './origin.ts';
import { chooseRoute } from './route.ts';
import { openStreamSession } from './stream-session.ts';
import { followSubAgents } from './sub-agents.ts';
import { SINCE } from './version.ts';

async function open(asked: SessionContext): Promise<Session> {
  if (asked.options.project !== undefined && asked.options.newProject) {
    throw new FailureError('unsupported', 'project and newProject exclude each other. Leave one out.');
  }
  const route = await chooseRoute(asked);
  await requireOrigin(asked);
  return followSubAgents(await resolveAgent(asked), route.transport !== 'open', (context) =>
    route.transport === 'acp'
      ? openAcpSession(context, acpDescriptor(context, context.cli.machine.files))
      : openStreamSession(context, route),
  );
}

export const antigravity: Provider = {
  id: 'antigravity',
  label: 'Antigravity',
  command: 'agy',
  pathVariable: 'AGY_CLI_PATH',
  minVersion: SINCE.streamInput,
  installHint: 'Install it from https://antigravity.google/docs/install, or upgrade it with "agy update".',
  notice:
    'Google does not support driving Antigravity from another application on a consumer plan, and says that it can get the account suspended. It points to Gemini Enterprise or an AI Studio key: set GEMINI_API_KEY, and "modelProvider": "gemini" in ~/.gemini/antigravity-cli/settings.json. This adapter has never run against the real agy.',
  passEnv: ['AGY_*', 'GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_CLOUD_*', 'GOOGLE_APPLICATION_CREDENTIALS'],
  capabilities: {
    options: ['model', 'effort', 'plan', 'addDirs', 'slashCommands', 'project', 'newProject'],
  },
  refuseAccess: () => null,
  probe,
  listAgents,
  open,
  terminal: {
    interactive: { args: [] },
    signIn: { args: [], hint: 'Follow the sign-in, then type /quit' },
    signOut: { args: [], hint: 'Type /logout, then /quit' },
    resume: (conversationId) => ({ args: [`--conversation=${conversationId}`] }),
  },
};
