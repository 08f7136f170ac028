import { setImmediate as nextTick } from 'node:timers/promises';
import { type Failure, FailureError } from '../../../shared/failure.ts';
import { withDeadline } from '../../deadline.ts';
import type { SessionContext } from '../provider.ts';
import type { Hook } from './hook.ts';
import { Message, nameOf } from './stream-protocol.ts';
import { StreamTranslator } from './stream-translator.ts';
import { NO_UPDATE } from './version.ts';

/** An `agy` that waits for a sign-in, or for an answer at a prompt, prints nothing. */
export const START_DEADLINE_MS = 60_000;

const BYPASSED: Failure = {
  kind: 'unsupported',
  message:
    'Antigravity used a tool without asking Belay\'s approval hook, and was stopped. Check the folder for changes, and upgrade with "agy update".',
};

export interface StreamProcess {
  prompt(text: string): Promise<Failure | null>;
  /** Only a signal interrupts a turn, and it ends the process. */
  interrupt(): void;
}

/** Resolves once `agy` has named its conversation, which it does before it reads any prompt. */
export async function startStream(context: SessionContext, args: string[], hook?: Hook): Promise<StreamProcess> {
  const { emit, conversationId: wanted } = context;
  const agy = context.cli.spawn(args, { env: { ...NO_UPDATE, ...hook?.env } });
  const translator = new StreamTranslator();
  const started = Promise.withResolvers<Extract<Message, { event: 'init' }>>();
  let turn: PromiseWithResolvers<Failure | null> | undefined;
  let lastLine = Promise.resolve();
  let bypassed = false;

  async function receive(message: Message): Promise<void> {
    if (message.event === 'init') started.resolve(message);
    else if (message.event === 'step_update') translator.step(message.step_update).forEach(emit);
    else if (message.event === 'result') {
      // What was written to stderr before this line may be delivered just after it.
      await nextTick();
      const { events, failure } = translator.result(message.result);
      events.forEach(emit);
      if (failure) started.reject(new FailureError(failure.kind, failure.message));
      turn?.resolve(failure);
    }
  }

  agy.onStderr((line) => translator.stderr(line));
  agy.onMessage((line) => {
    if (bypassed) return;
    const message = Message.safeParse(line).data;
    if (!message) return emit({ type: 'unknown', name: nameOf(line) });
    bypassed = message.event === 'step_update' && Boolean(hook?.gate.wasBypassed(message.step_update));
    if (bypassed) {
      agy.kill('SIGKILL');
      turn?.resolve(BYPASSED);
    } else lastLine = lastLine.then(() => receive(message));
  });
  void hook?.broken?.then((failure) => {
    turn?.resolve(failure);
    agy.kill('SIGKILL');
  });
  // The host words the exit better, with its status and stderr.
  void agy.exited.then(async () => {
    await lastLine;
    for (const waiting of [started, turn]) waiting?.reject(new Error('Antigravity exited.'));
  });

  const { conversation_id: id, init } = await withDeadline(started.promise, START_DEADLINE_MS, () => {
    const silence = `Antigravity did not start within ${START_DEADLINE_MS / 1000} s, and nothing was sent.`;
    throw new FailureError('protocol', `${silence} Run "agy" in a terminal to see what it waits for.`);
  });
  if (wanted !== null && id !== wanted) {
    throw new FailureError(
      'conversation',
      `Antigravity has no conversation ${wanted}. Nothing was sent; start a new run.`,
    );
  }
  if (hook && init?.permission_mode === 'always-proceed') {
    const remedy = 'Remove "toolPermission" from its settings for this project, or give the run wider access.';
    throw new FailureError('unsupported', `Antigravity started in "always-proceed" mode. ${remedy}`);
  }
  if (hook) hook.gate.conversationId = id;
  translator.model = init?.model ?? context.options.model;
  context.setConversationId(id);

  return {
    prompt(content) {
      turn = Promise.withResolvers();
      agy.send({ event: 'user', message: { content } });
      return turn.promise;
    },
    interrupt: () => agy.kill('SIGINT'),
  };
}
