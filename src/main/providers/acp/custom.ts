import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { AcpAgent } from '../../../shared/settings.ts';
import type { Provider, SessionContext } from '../provider.ts';
import { connect } from './connection.ts';
import { requireSameFolder } from './conversation.ts';
import type { AcpControl, AcpLaunch } from './descriptor.ts';
import { refuseWithoutSandbox } from './no-sandbox.ts';
import { lenient } from './protocol.ts';
import { openAcpSession } from './session.ts';

const MAX_PAGES = 50;
const SessionPage = z.object({
  sessions: z.array(z.object({ sessionId: z.string(), cwd: z.string() })),
  nextCursor: lenient(z.string()),
});

/** An agent from Settings, of which Belay knows only that it speaks ACP. */
export function customAcpProvider(id: string, agent: AcpAgent): Provider {
  const label = agent.label ?? id;
  const launch: AcpLaunch = { label, args: agent.args, signInHint: 'Sign in with its own command in a terminal.' };
  return {
    id,
    label,
    command: agent.command,
    minVersion: null,
    installHint: `Install ${agent.command}, or correct acpAgents.${id}.command in Settings.`,
    notice: `Belay can vouch only for what ${label} asks: each request goes to your rules and to you. ACP does not oblige an agent to ask, and Belay can neither stop it acting unasked nor keep it from loading a project's settings. Set it up to ask.`,
    passEnv: agent.passEnv,
    capabilities: { options: ['model', 'effort', 'addDirs', 'slashCommands'], targets: true },
    refuseAccess: (access) =>
      access.sandbox === 'read-only'
        ? `Belay cannot vouch that ${label} asks before it writes, so it cannot make it read-only. Use sandbox "workspace-write" with approvals "ask".`
        : refuseWithoutSandbox(label, access),
    async probe(cli) {
      // Sign-in and models show only in a conversation, which would be left in the agent's history.
      (await connect(cli, launch)).close();
      return { signedIn: null, payer: null, models: [], quota: [] };
    },
    open(context) {
      const { addDirs } = context.options;
      return openAcpSession(context, {
        ...launch,
        instructionsInPrompt: true,
        sessionParams: addDirs.length > 0 ? { additionalDirectories: addDirs } : {},
        beforeResume: (session) => checkFolder(session, context),
        async configure(session) {
          const { model, effort } = context.options;
          if (addDirs.length > 0 && !session.capabilities?.sessionCapabilities?.additionalDirectories) {
            throw new FailureError('unsupported', `${label} takes no extra folders. Leave addDirs out.`);
          }
          if (model) await session.select('model', model);
          if (effort) await session.select('thought_level', effort);
        },
      });
    },
  };
}

/** An agent that lists its conversations tells where each began. Any other is left to judge the folder itself. */
async function checkFolder(
  agent: Pick<AcpControl, 'capabilities' | 'request'>,
  context: SessionContext,
): Promise<void> {
  if (!agent.capabilities?.sessionCapabilities?.list) return;
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const listed = SessionPage.safeParse(await agent.request('session/list', { cursor })).data;
    const found = listed?.sessions.find(({ sessionId }) => sessionId === context.conversationId);
    if (found) return requireSameFolder(found.cwd, context);
    cursor = listed?.nextCursor;
    if (!cursor) return;
  }
}
