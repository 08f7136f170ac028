import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { FailureError } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import { requireSameFolder } from '../acp/conversation.ts';
import type { AcpControl, AcpDescriptor } from '../acp/descriptor.ts';
import { openAcpSession } from '../acp/session.ts';
import { withProjectInstructions } from '../project-instructions.ts';
import type { Session, SessionContext } from '../provider.ts';
import { HOSTED, listPayers } from './account.ts';
import { environment } from './cli.ts';
import { type Agent, BELAY_AGENT, buildConfig, readAgent, withholdsShell } from './config.ts';
import { readSession, type SessionRow, usageBetween } from './ledger.ts';
import { type ShellGuard, writeShellGuard } from './shell-guard.ts';
import { readTool } from './tools.ts';

export const label = 'OpenCode';
const signInHint = 'Run "opencode auth login" in a terminal.';
const ARGUMENTS_DEADLINE_MS = 5000;
const FAILED_MODEL_CALL = /message="stream error".* small=false .* error\.error="(?:AI_\w+: )?((?:[^"\\]|\\.)*)"/;

export async function openSession(context: SessionContext): Promise<Session> {
  const { cli, conversationId } = context;
  const origin = conversationId === null ? null : await readSession(cli, conversationId);
  if (origin) await requireSameFolder(origin.directory, context);
  const agent = await readAgent(context);
  const guard = await writeShellGuard(context, cli.machine.platform);
  if (withholdsShell(context, guard?.path) && context.options.access.sandbox !== 'read-only') {
    const text = 'OpenCode cannot run commands in this run: on Windows it would run some of them without asking.';
    context.emit({ type: 'notice', level: 'warning', text });
  }

  const instructed = await withProjectInstructions(context, ['AGENTS.md'], ['CLAUDE.md']);
  let session: AcpControl | undefined;
  let counted: SessionRow | null = null;
  return openAcpSession(context, {
    label,
    signInHint,
    // ACP is served through its HTTP API, which the user's config may otherwise open to the network.
    args: ['acp', '--hostname', '127.0.0.1', '--no-mdns', '--print-logs', '--log-level', 'ERROR'],
    env: {
      ...environment(context.trusted),
      OPENCODE_SERVER_PASSWORD: randomBytes(24).toString('hex'),
      OPENCODE_CONFIG_CONTENT: await buildConfig(instructed, agent, guard?.path),
    },
    // It retries for over a minute, and only its log tells.
    onStderr(line) {
      const cause = FAILED_MODEL_CALL.exec(line)?.[1];
      if (cause)
        context.emit({ type: 'notice', level: 'retry', text: `The model call failed (${oneLine(cause, 300)}).` });
    },
    async configure(opened) {
      session = opened;
      // A loaded conversation comes back with the agent that it last had.
      await opened.select('mode', BELAY_AGENT);
      await chooseModel(opened, context, agent);
      counted = await readSession(cli, opened.sessionId);
      if (counted) return;
      const text = "OpenCode's database cannot be read, so token counts cover only the last model call of each turn.";
      context.emit({ type: 'notice', level: 'warning', text });
    },
    ...waitForArguments(guard),
    readTool,
    // Over ACP, OpenCode reports only the last model call of a turn.
    async readUsage() {
      if (!session || !counted) return null;
      const before = counted;
      counted = (await readSession(cli, session.sessionId)) ?? counted;
      return [{ usage: usageBetween(before, counted), model: currentModel(session) }];
    },
  });
}

function currentModel(session: AcpControl): string | undefined {
  return session.state.configOptions?.find(({ id }) => id === 'model')?.currentValue;
}

async function chooseModel(session: AcpControl, { cli, options }: SessionContext, agent: Agent): Promise<void> {
  const model = options.model ?? (agent.model && `${agent.model.providerID}/${agent.model.modelID}`);
  const effort = options.effort ?? (agent.model && !options.model ? agent.variant : undefined);
  if (model) await session.select('model', model);
  if (effort) await session.select('thought_level', effort);

  const fallback = currentModel(session);
  if (model || !fallback?.startsWith(HOSTED)) return;
  if ((await listPayers(cli)).some((payer) => /^opencode/i.test(payer))) return;
  const cause = `OpenCode is not signed in, and would send your work to its free hosted model ${fallback}.`;
  throw new FailureError('signed-out', `${cause} ${signInHint} To use that model, name it as the run's model.`);
}

/** A request can overtake the update with its call's arguments: a command's folder, or all of an MCP call's. */
function waitForArguments(guard: ShellGuard | null): Pick<AcpDescriptor, 'rewrite' | 'beforeAsk'> {
  const awaited = new Set<unknown>();
  const arrivals = new EventEmitter();
  return {
    rewrite(update) {
      if (update.sessionUpdate === 'tool_call' && update.status === 'pending') awaited.add(update.toolCallId);
      else if (awaited.delete(update.toolCallId)) arrivals.emit(`call ${update.toolCallId}`);
      return update;
    },
    async beforeAsk({ toolCallId, kind, rawInput }) {
      if (awaited.has(toolCallId)) {
        const signal = AbortSignal.timeout(ARGUMENTS_DEADLINE_MS);
        await once(arrivals, `call ${toolCallId}`, { signal }).catch(() => {});
      }
      if (kind === 'execute' && typeof rawInput?.command === 'string') await guard?.admit(rawInput.command);
    },
  };
}
