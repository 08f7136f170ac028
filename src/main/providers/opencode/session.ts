import { isDeepStrictEqual } from 'node:util';
import { isSandboxed } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import type { Cli } from '../../machines/process/cli.ts';
import type { AcpControl, AcpDescriptor } from '../acp/descriptor.ts';
import { openAcpSession } from '../acp/session.ts';
import { checkConversationFolder } from '../conversation-folder.ts';
import { withProjectInstructions } from '../project-instructions.ts';
import type { Provider, Session, SessionContext, SparePlace, SpareStart } from '../provider.ts';
import { HOSTED, refuseHostedFallback } from './account.ts';
import { environment } from './cli.ts';
import { type Agent, askForAgent, BELAY_AGENT, buildConfig, readAgent, startsProjectTools } from './config.ts';
import { readPlainConfig } from './config-sources.ts';
import { KnownAgents } from './known-agents.ts';
import { currentModel, meterUsage, readSession } from './ledger.ts';
import { sayWhatIsMissing } from './missing.ts';
import { NO_LIMITS, readProjectLimits, requireAllowedModel } from './project-limits.ts';
import { newPassword, Server } from './server.ts';
import { openCommands, withheldTools } from './shell.ts';
import { SubAgents } from './sub-agents.ts';
import { ToolNames } from './tool-names.ts';
import { toolReader, waitForArguments } from './tools.ts';

export const label = 'OpenCode';
const signInHint = 'Run "opencode auth login" in a terminal.';
const FAILED_MODEL_CALL = /message="stream error".* small=false .* error\.error="(?:AI_\w+: )?((?:[^"\\]|\\.)*)"/;

/** The agent that each session was modelled on, for the spare that follows it. */
const agents = new WeakMap<Cli, Agent>();
const knownAgents = new KnownAgents();

function agentNameOf({ options }: Pick<SessionContext, 'options'>): string {
  return options.agent ?? 'build';
}

function keyOf(place: Pick<SparePlace, 'cli' | 'options' | 'trusted'>): string {
  const { machine, home } = place.cli;
  return JSON.stringify([machine.target, home, agentNameOf(place), place.trusted]);
}

export async function openSession(context: SessionContext): Promise<Session> {
  const { cli, trusted } = context;
  await requireOrigin(context);
  const agent = await readAgent(cli, agentNameOf(context), trusted);
  agents.set(cli, agent);
  knownAgents.noteRead(keyOf(context), agent);
  // A target's loopback is out of reach.
  const server = cli.machine.target ? undefined : await Server.reserve();
  return openAcpSession(context, await describe(context, agent, server));
}

export function shortcut(place: SparePlace): Provider['open'] | undefined {
  const agent = place.cli.machine.target ? undefined : knownAgents.likely(keyOf(place));
  return agent && (async (context) => openAssuming(context, agent, await Server.reserve()));
}

/** A spare has the last run's agent. */
export async function prepareSpare(rehearsal: SessionContext): Promise<SpareStart> {
  const agent = agents.get(rehearsal.cli);
  if (!agent) throw new Error('No run has read an agent for it.');
  const server = await Server.reserve();
  const { args, env } = await describe(rehearsal, agent, server);
  return { args, env, open: (context) => openAssuming(context, agent, server) };
}

/** To read an agent costs a whole start of the CLI. This takes an earlier run's, and asks the process if that holds. */
async function openAssuming(context: SessionContext, agent: Agent, server: Server): Promise<Session> {
  await requireOrigin(context);
  agents.set(context.cli, agent);
  return openAcpSession(context, {
    ...(await describe(context, agent, server)),
    async beforeConversation() {
      const present = await askForAgent(server, context.cwd, agentNameOf(context)).catch(() => undefined);
      if (isDeepStrictEqual(present, agent)) return;
      knownAgents.noteRefuted(keyOf(context), agent);
      throw new Error('The agent has changed since it was read.');
    },
  });
}

/** Starts nothing. */
async function describe(context: SessionContext, agent: Agent, server: Server | undefined): Promise<AcpDescriptor> {
  const { cli } = context;
  const project = context.trusted ? NO_LIMITS : await readProjectLimits(context, agentNameOf(context));
  const commands = await openCommands(context, label, 'OPENCODE');
  const withheld = withheldTools(context, label);
  await sayWhatIsMissing(context, label);

  const sandboxFactsTold = (await commands?.instructions()) ?? null;
  const instructed = await withProjectInstructions(context, ['AGENTS.md'], ['CLAUDE.md']);
  const instructions = [instructed.instructions, sandboxFactsTold].filter(Boolean).join('\n\n');
  const subAgents = server && new SubAgents(context, server);
  const config = await buildConfig(
    { ...context, instructions },
    {
      agent,
      project,
      inherited: cli.env.OPENCODE_CONFIG_CONTENT,
      shell: commands?.shimPath,
      withheld,
      hasSubAgents: subAgents !== undefined,
    },
  );
  const mayHavePlugins = cli.machine.target !== undefined || (await readPlainConfig(context)) === null;
  const meter = meterUsage(context, (id) => readSession(cli, id));
  const names = new ToolNames(cli, context.trusted);
  const readTool = toolReader(context.cwd, config.permissions);
  const { rewrite, beforeAsk } = waitForArguments();
  return {
    label,
    signInHint,
    // ACP is served through its HTTP API, which the user's config may otherwise open to the network.
    args: [
      'acp',
      '--hostname',
      '127.0.0.1',
      '--no-mdns',
      '--print-logs',
      '--log-level',
      'ERROR',
      ...(server?.args ?? []),
    ],
    env: {
      ...environment(context.trusted),
      ...subAgents?.env,
      ...(server?.env ?? { OPENCODE_SERVER_PASSWORD: newPassword() }),
      OPENCODE_CONFIG_CONTENT: config.text,
    },
    commands,
    sandboxFactsTold,
    writeTiming() {
      if (mayHavePlugins) return 'any-time';
      // Under `auto`, a command that names no program runs without a request.
      return context.access().approvals === 'ask' ? 'after-waiting' : 'in-tools';
    },
    async checkAccess(access) {
      if (!commands) throw new Error('With no shim, whether there is a shell was settled at the start.');
      const entersSandbox = isSandboxed(access) && !isSandboxed(context.options.access);
      if (entersSandbox && (await startsProjectTools(cli, context.trusted))) {
        throw new Error('Formatters and language servers can be turned off only at the start.');
      }
    },
    // OpenCode retries a failed model call for over a minute, and says so only in its log.
    onStderr(line) {
      const cause = FAILED_MODEL_CALL.exec(line)?.[1];
      if (cause)
        context.emit({ type: 'notice', level: 'retry', text: `The model call failed (${oneLine(cause, 300)}).` });
    },
    async configure(opened) {
      // A loaded conversation comes back with the agent that it last had.
      await opened.select('mode', BELAY_AGENT);
      await chooseModel(opened, context, agent);
      requireAllowedModel(project, currentModel(opened));
      await meter.start(opened);
    },
    relay: subAgents && ((control, receiver) => subAgents.follow(control, receiver)),
    subAgentOf: (toolCallId) => subAgents?.ownerOf(toolCallId),
    rewrite,
    async beforeAsk(call) {
      await Promise.all([beforeAsk?.(call), names.prepare(call)]);
    },
    readTool: (call) => ({ ...readTool(call), names: names.of(call) }),
    readUsage: meter.readUsage,
  };
}

/** OpenCode goes on working in the folder where a conversation began, and fails obscurely if that is gone. */
async function requireOrigin({ cli, cwd, conversationId }: SessionContext): Promise<void> {
  const origin = conversationId === null ? undefined : (await readSession(cli, conversationId))?.directory;
  if (origin === undefined) return;
  await checkConversationFolder(cli.machine.files, origin, cwd);
  if ((await cli.machine.files.kindOf(origin)) === 'folder') return;
  const cause = `${label} can resume that conversation only in ${origin}, which is gone.`;
  throw new FailureError('conversation', `${cause} Rename the folder back, or start a new run.`);
}

async function chooseModel(session: AcpControl, { cli, options }: SessionContext, agent: Agent): Promise<void> {
  const model = options.model ?? (agent.model && `${agent.model.providerID}/${agent.model.modelID}`);
  const effort = options.effort ?? (agent.model && !options.model ? agent.variant : undefined);
  if (model) await session.select('model', model);
  if (effort) await session.select('thought_level', effort);
  if (!model) await refuseHostedFallback(cli, currentModel(session), HOSTED, { label, signInHint });
}
