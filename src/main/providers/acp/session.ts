import { randomUUID } from 'node:crypto';
import type { AgentEvent } from '../../../shared/event.ts';
import { type Failure, toFailure } from '../../../shared/failure.ts';
import {
  type Attachment,
  attachmentsOf,
  commandOf,
  type Message,
  type MessagePart,
  textOf,
} from '../../../shared/message.ts';
import type { Session, SessionContext, TurnResult } from '../provider.ts';
import { type AcpConnection, connect, loadSdk } from './connection.ts';
import { openConversation } from './conversation.ts';
import type { AcpControl, AcpDescriptor } from './descriptor.ts';
import { Elicitation } from './elicitation.ts';
import { AgentError, judgeStopReason } from './errors.ts';
import { Gate } from './gate.ts';
import { Cost, chunkText, PermissionRequest, PromptResult, type Update } from './protocol.ts';
import { withSignIn } from './sign-in.ts';
import { stateIn } from './state.ts';
import { Translator } from './translator.ts';
import { CostMeter, standardUsage } from './usage.ts';

const STOPPED: Failure = { kind: 'stopped', message: 'The turn was stopped.' };
const NO_LONGER_CONFINED = 'Shell commands no longer run in a sandbox.';
const WAS_INTERRUPTED =
  '[You were interrupted while you worked on that, and may have done part of it. The user now says:]';
const GO_ON = 'Take this into account, go on with the task, and end with your complete answer.';

/** An error that an agent sends as text comes last, and a whole answer may be very large. */
const CHUNKS_KEPT = 16;

/** Starts an ACP agent and opens the run's conversation in it. */
export async function openAcpSession(context: SessionContext, descriptor: AcpDescriptor): Promise<Session> {
  const { options } = context;
  const { commands, checkAccess } = descriptor;
  const translator = new Translator(context.cwd, descriptor, randomUUID().slice(0, 8));
  const gate = new Gate(context, descriptor, translator);
  const cost = new CostMeter(context.conversationId !== null);
  let instructions = descriptor.instructionsInPrompt ? context.instructions : null;
  /** What the model was last told of its sandbox. */
  let sandboxFacts = descriptor.sandboxFactsTold ?? null;
  /** Set by the first prompt: whatever comes before it is replayed history or set-up. */
  let liveSessionId: string | null = null;
  let chunks: string[] = [];
  /** What was asked in turns that were cancelled, and that the agent has forgotten. */
  let forgotten: MessagePart[] = [];

  function emit(events: AgentEvent[]): void {
    for (const event of events) {
      if (event.type === 'tool-result') {
        gate.withdraw(event.id);
        commands?.ended(event.id, event.output);
      }
      context.emit(event);
    }
  }

  function onUpdate(sessionId: string, received: Update): void {
    if (liveSessionId !== null && sessionId !== liveSessionId) return;
    const total = received.sessionUpdate === 'usage_update' ? Cost.safeParse(received).data?.cost.amount : undefined;
    if (total !== undefined) cost.observe(total);
    const state = stateIn(received);
    if (state) context.report(state);
    if (liveSessionId === null) return;
    const update = descriptor.rewrite ? descriptor.rewrite(received) : received;
    if (!update) return;
    const text = descriptor.judgeTurn && chunkText(update, 'agent_message_chunk');
    if (text && chunks.push(text) > CHUNKS_KEPT) chunks.shift();
    emit(translator.translate(update));
  }

  const { client } = await loadSdk();
  const app = client({ name: 'belay' })
    .onRequest('session/request_permission', PermissionRequest, ({ params, signal }) => gate.permission(params, signal))
    .onRequest('elicitation/create', Elicitation, ({ params, signal }) => gate.elicit(params, signal));
  const connecting = connect(context.cli, descriptor, { app, onUpdate });
  const confined = commands?.followAccess();
  async function begin(): Promise<[AcpConnection, AcpControl]> {
    // A run that cannot be confined should leave no conversation. A spare follows one that could, so it does not wait.
    const [agent] = await Promise.all([connecting, context.isSpare || confined]);
    await descriptor.beforeConversation?.();
    return [agent, await withSignIn(agent, descriptor, () => openConversation(agent, context, descriptor))];
  }
  const [[connection, control]] = await Promise.all([begin(), confined]);
  const { sessionId } = control;
  await descriptor.configure?.(control);
  await descriptor.relay?.(control, {
    update: (update) => onUpdate(sessionId, update),
    permission: (request, withdrawn) => gate.permission(request, withdrawn),
  });
  context.setConversationId(sessionId);

  async function countUsage(result: PromptResult | null): Promise<void> {
    const costUsd = cost.take();
    const usage = standardUsage(result?.usage, costUsd);
    const spent = (await descriptor.readUsage?.(result, costUsd)) ?? (usage ? [{ usage, model: options.model }] : []);
    emit(spent.map((each) => ({ type: 'usage', ...each })));
  }

  async function prompt(text: string, media: Attachment[]): Promise<Failure | null> {
    if (gate.stopped) return STOPPED;
    // Cost reported before the first prompt belongs to the conversation's earlier runs.
    if (liveSessionId === null) cost.take();
    liveSessionId = sessionId;
    chunks = [];
    translator.endMessage();
    let result: PromptResult;
    try {
      result = await connection.request(
        'session/prompt',
        { sessionId, prompt: [...(text ? [{ type: 'text', text }] : []), ...blocksOf(media)] },
        PromptResult,
      );
    } catch (error) {
      emit(translator.abandon());
      await countUsage(null);
      return error instanceof AgentError ? error.failure : toFailure(error);
    }
    await countUsage(result);
    if (gate.stopped) return STOPPED;
    const { stopReason, usage } = result;
    const failure = await descriptor.judgeTurn?.({ stopReason, usage, chunks });
    return failure ?? judgeStopReason(descriptor.label, stopReason);
  }

  /** One prompt, and another for as long as denials have reasons that the model has not heard. */
  async function converse(text: string, media: Attachment[] = []): Promise<Failure | null> {
    const failure = await prompt(text, media);
    const reasons = failure ? [] : gate.takeReasons();
    return reasons.length > 0 ? converse([...reasons, GO_ON].join('\n\n')) : failure;
  }

  /** What leads a prompt: the instructions if they are still untold, and the sandbox if it has changed. */
  function leadOf(facts: string | null): string {
    const news = facts === sandboxFacts ? null : (facts ?? NO_LONGER_CONFINED);
    const told = [instructions, news].filter(Boolean).join('\n\n');
    return told && `<instructions>\n${told}\n</instructions>\n\n`;
  }

  async function takeTurn(message: Message): Promise<Failure | null> {
    if (commandOf(message)) return converse(textOf(message));
    const parts = [...forgotten, ...message.parts];
    const [text, media] = [textOf({ parts }), attachmentsOf({ parts })];
    // Agents act on a leading / or $ themselves, some with no permission request.
    const looksLikeCommand = /^\s*[/$]/.test(text);
    if (looksLikeCommand && options.slashCommands) return converse(text, media);
    const facts = (await commands?.instructions()) ?? null;
    const failure = await converse((leadOf(facts) || (looksLikeCommand ? 'Message:\n' : '')) + text, media);
    forgotten =
      failure === STOPPED && descriptor.forgetsCancelledPrompt
        ? [...parts, { type: 'text', text: WAS_INTERRUPTED }]
        : [];
    // A prompt that fails may be dropped from the agent's history, and its lead with it.
    if (!failure) [instructions, sandboxFacts] = [null, facts];
    return failure;
  }

  async function interrupt(): Promise<void> {
    const sent = connection.notify('session/cancel', { sessionId });
    gate.stop();
    emit(translator.abandon());
    await sent;
  }

  return {
    async runTurn(message): Promise<TurnResult> {
      gate.beginTurn();
      // An approved plan widens the boundary between two turns.
      await commands?.followAccess();
      const failure = await takeTurn(message);
      await commands?.endTurn();
      return failure ? { ok: false, failure } : { ok: true };
    },
    ...(checkAccess && {
      async changeAccess(): Promise<'next-command'> {
        const access = context.access();
        if ((access.sandbox === 'read-only') !== (options.access.sandbox === 'read-only')) {
          throw new Error('A read-only process has other tools than one that may write.');
        }
        await checkAccess(access);
        await commands?.followAccess();
        return 'next-command';
      },
    }),
    writeTiming: async () => descriptor.writeTiming?.() ?? 'any-time',
    resumesWhole: () => connection.capabilities?.loadSession === true && forgotten.length === 0,
    interrupt,
    endTurn: interrupt,
    close: connection.close,
  };
}

/** Gemini CLI drops the image blocks of a prompt that also has a resource, so then all go as resources. */
function blocksOf(media: Attachment[]): object[] {
  const areImages = media.every(({ kind }) => kind === 'image');
  return media.map(({ name, mediaType: mimeType, content }, index) => {
    if (areImages) return { type: 'image', mimeType, data: content };
    return {
      type: 'resource',
      resource: { uri: `attachment:///${index + 1}/${encodeURIComponent(name)}`, mimeType, blob: content },
    };
  });
}
