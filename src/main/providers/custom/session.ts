import { z } from 'zod';
import { type Failure, FailureError } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import { NO_USAGE } from '../../../shared/usage.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { AcpControl, AcpLaunch } from '../acp/descriptor.ts';
import { classifyError } from '../acp/errors.ts';
import { dependsOnAsking } from '../acp/levels.ts';
import { chunkText, lenient, type ToolCall } from '../acp/protocol.ts';
import { openAcpSession } from '../acp/session.ts';
import { checkConversationFolder } from '../conversation-folder.ts';
import { type ForkHooks, forkHooks } from '../opencode/fork.ts';
import type { Session, SessionContext } from '../provider.ts';
import { selectGuessedMode } from './asking-mode.ts';
import { findByName, type KnownAgent } from './catalogue.ts';
import { TokenCount } from './token-count.ts';
import { UnaskedWrites } from './unasked-writes.ts';

const MAX_PAGES = 50;
const SessionPage = z.object({
  sessions: z.array(z.object({ sessionId: z.string(), cwd: z.string() })),
  nextCursor: lenient(z.string()),
});
/** ACP has no field for an exit code. These are where Qwen Code and Copilot CLI put it. */
const Exit = z.object({ exitCode: lenient(z.number()) });
const RawOutput = Exit.extend({ contents: lenient(z.array(Exit)) });
const ERROR = /^\s*Error: (?=\S)/;
const INFO = /^Info: (.*)$/s;
const RETRY = /Retrying\.*$/;

/** `expected` is the known agent that the command names. Any other may still be recognised once it has started. */
export async function openCustomSession(
  context: SessionContext,
  launch: AcpLaunch,
  expected: KnownAgent | undefined,
): Promise<Session> {
  const { cli, options, emit } = context;
  const { label } = launch;
  const fork: ForkHooks =
    expected && 'fork' in expected.asking ? await forkHooks(context, expected.asking.fork, launch) : {};
  const unasked = new UnaskedWrites(context.cwd, cli.machine.platform);
  const tokens = new TokenCount();
  const openCalls = new Set<unknown>();
  let known = expected;
  let control: AcpControl | undefined;
  let promptSpentTokens = false;
  let promptMadeCalls = false;

  async function makeItAsk(session: AcpControl): Promise<void> {
    if (fork.configure) return fork.configure(session);
    // At a level that allows every request, nothing is gained by changing the mode that the user chose.
    if (!dependsOnAsking(options)) return;
    if (!known) return selectGuessedMode(session);
    if ('fork' in known.asking) {
      const remedy = `Set its command in Settings to "${known.programs[0]}" or the path of that program.`;
      throw new FailureError(
        'unsupported',
        `${label} writes unasked unless Belay configures it at its start. ${remedy}`,
      );
    }
    for (const [category, value] of known.asking.select) await session.select(category, value);
  }

  /** An error that came as the model's words, in a turn that ended normally. */
  function errorAmong(chunks: string[]): Failure | null {
    const last = chunks.at(-1) ?? '';
    if (!ERROR.test(last)) return null;
    const message = oneLine(last.replace(ERROR, ''), 2000);
    const failure = classifyError({ method: 'session/prompt', code: 0, message, data: null }, launch);
    if (!known?.noticesAsText) return !promptSpentTokens && failure.kind !== 'other' ? failure : null;
    // If the prompt spent tokens and this text is all that came of it, the model wrote it, and it is no error.
    return promptSpentTokens && !promptMadeCalls && chunks.length === 1 ? null : failure;
  }

  return openAcpSession(context, {
    ...launch,
    env: fork.env,
    commands: fork.commands,
    instructionsInPrompt: true,
    sessionParams: options.addDirs.length > 0 ? { additionalDirectories: options.addDirs } : {},
    beforeResume: (session) => checkFolder(session, context),
    async configure(session) {
      control = session;
      known ??= findByName(session.agentName);
      if (options.addDirs.length > 0 && !session.capabilities?.sessionCapabilities?.additionalDirectories) {
        throw new FailureError('unsupported', `${label} takes no extra folders. Start it without them.`);
      }
      await makeItAsk(session);
      if (options.model) await session.select('model', options.model);
      if (options.effort) await session.select('thought_level', options.effort);
    },
    rewrite(update) {
      unasked.observe(update);
      tokens.observe(update);
      promptMadeCalls ||= update.sessionUpdate === 'tool_call';
      if (update.sessionUpdate === 'tool_call') openCalls.add(update.toolCallId);
      if (update.status === 'completed' || update.status === 'failed') openCalls.delete(update.toolCallId);
      const info = known?.noticesAsText && INFO.exec(chunkText(update, 'agent_message_chunk') ?? '')?.[1];
      // While a call is open the model is not writing, so such words are the agent's.
      if (!info || !(RETRY.test(info) || openCalls.size > 0)) return fork.rewrite ? fork.rewrite(update) : update;
      emit({ type: 'notice', level: RETRY.test(info) ? 'retry' : 'info', text: info });
      return null;
    },
    readTool: fork.readTool ?? ((call) => ({ exitCode: exitCodeOf(call) })),
    async beforeAsk(call) {
      unasked.asked(call);
      await fork.beforeAsk?.(call);
    },
    afterCall(call, reading) {
      const notes = (known?.noteFolders ?? []).map((folder) => pathStyle(cli.home).join(cli.home, folder));
      const deed = dependsOnAsking(options) && !reading.denied && unasked.judge(call, reading, notes);
      if (!deed) return;
      const text = `${label} ${deed} without asking, so Belay stopped it. Remove what allows that from its own settings, or use sandbox "danger-full-access" with approvals "auto".`;
      emit({ type: 'notice', level: 'warning', text });
      control?.terminate(new FailureError('unsupported', text));
    },
    async readUsage(result, costUsd) {
      const stored = await fork.readUsage?.(result, costUsd);
      const usage = tokens.take(result, known?.cumulativeUsage ?? false);
      promptSpentTokens = (usage?.outputTokens ?? 0) > 0;
      return stored ?? (usage || costUsd ? [{ usage: { ...(usage ?? NO_USAGE), costUsd }, model: options.model }] : []);
    },
    judgeTurn({ chunks }) {
      const failure = errorAmong(chunks);
      promptMadeCalls = false;
      openCalls.clear();
      return failure;
    },
  });
}

function exitCodeOf({ kind, rawOutput }: ToolCall): number | undefined {
  const output = kind === 'execute' ? RawOutput.safeParse(rawOutput).data : undefined;
  return output?.exitCode ?? output?.contents?.at(-1)?.exitCode;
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
    if (found) return checkConversationFolder(context.cli.machine.files, found.cwd, context.cwd);
    cursor = listed?.nextCursor;
    if (!cursor) return;
  }
}
