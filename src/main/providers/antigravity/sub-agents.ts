import type { Session, SessionContext } from '../provider.ts';
import { Team } from './team.ts';

const POLL_MS = 1000;

/** Opens a session whose turns also report their sub-agents, at any depth. */
export async function followSubAgents(
  context: SessionContext,
  toolsAreLive: boolean,
  open: (context: SessionContext) => Promise<Session>,
): Promise<Session> {
  const { home, machine } = context.cli;
  const team = new Team({ files: machine.files, home, cwd: context.cwd, toolsAreLive });
  let rootId = context.conversationId;
  let timer: NodeJS.Timeout | undefined;
  async function look(): Promise<void> {
    // The files are private to `agy`, which may be rewriting them. The next look makes up for a failed one.
    if (rootId !== null) await team.look(rootId).catch(() => {});
  }

  let isPolling = false;
  async function poll(): Promise<void> {
    // A look at a far machine may take longer than the time between two.
    if (isPolling) return;
    isPolling = true;
    await look();
    isPolling = false;
  }

  await look();
  team.reportTo(context.emit);
  const session = await open({
    ...context,
    setConversationId(id) {
      rootId = id;
      context.setConversationId(id);
    },
    emit: (event) => team.hear(event),
    async ask(request, withdrawn) {
      // The card should name the sub-agent, which may be newer than the last look.
      if (request.agentId) await look();
      return context.ask(request, withdrawn);
    },
  });
  return {
    async runTurn(message) {
      timer = setInterval(poll, POLL_MS);
      const result = await session.runTurn(message).finally(() => clearInterval(timer));
      await look();
      const unfinished = team.endTurn();
      if (result.ok && unfinished > 0) {
        const text = `Antigravity ended the turn, but ${unfinished} of its sub-agents had not reported an end.`;
        context.emit({ type: 'notice', level: 'warning', text });
      }
      return result;
    },
    interrupt: () => session.interrupt(),
    close() {
      clearInterval(timer);
      session.close?.();
    },
  };
}
