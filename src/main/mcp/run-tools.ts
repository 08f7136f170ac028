import { z } from 'zod';
import { AttachmentPaths, CliOptions, Prompt, RunRef, RunRequest } from '../../shared/run.ts';
import { runReply, waitFor, waitForAny } from './run-reply.ts';
import { defineTool, ENDS_WORK, READS, type Reply, STARTS_WORK, type Tool, type ToolContext } from './tool.ts';

/** Under the 60 s after which several clients give up on a call. */
const DEFAULT_WAIT_MS = 45_000;
const Ref = z.strictObject(RunRef.shape);

function waitMs(byDefault: number): z.ZodDefault<z.ZodNumber> {
  return z
    .number()
    .min(0)
    .max(86_400_000)
    .default(byDefault)
    .describe('Milliseconds to wait for the result; 0 returns at once. The run goes on either way.');
}

async function start(request: RunRequest, timeoutMs: number, context: ToolContext): Promise<Reply> {
  const { id } = await context.call('runs.start', request);
  return runReply(await waitFor(id, timeoutMs, context), context);
}

function endTool(name: string, title: string, description: string, method: 'runs.stop' | 'runs.close'): Tool {
  return defineTool({
    name,
    description,
    annotations: { title, ...ENDS_WORK },
    input: Ref,
    async run(ref, context) {
      const { id } = await context.call('runs.get', ref);
      // The run did not succeed, but the call did.
      return { data: (await runReply(await context.call(method, { id }), context)).data };
    },
  });
}

export const RUN_TOOLS: Tool[] = [
  defineTool({
    name: 'run_agent',
    description:
      'Start a coding agent on a task that may change files. Returns the run with its id; follow with wait_for_completion. By default a person approves each write and command in Belay. Asking for wider access shows that person a card first.',
    annotations: { title: 'Run an agent', ...STARTS_WORK },
    input: RunRequest.extend({ waitMs: waitMs(0) }),
    run: ({ waitMs, ...request }, context) => start(request, waitMs, context),
  }),
  defineTool({
    name: 'ask_agent',
    description:
      'Ask another coding agent a question, or for a review or second opinion. It can read the folder but not write. Waits up to 45 s for the answer; if the status is still queued or running, call wait_for_completion with the id.',
    annotations: { title: 'Ask an agent', ...STARTS_WORK, destructiveHint: false },
    input: RunRequest.omit({ agent: true }).extend({
      sandbox: RunRequest.shape.sandbox.describe('Default "read-only". Use run_agent for work that writes.'),
      waitMs: waitMs(DEFAULT_WAIT_MS),
    }),
    run: ({ waitMs, sandbox = 'read-only', name, ...request }, context) =>
      start({ ...request, sandbox, name: name ?? `ask-${request.provider}` }, waitMs, context),
  }),
  defineTool({
    name: 'wait_for_completion',
    description:
      'Wait until a run is idle or has ended, and return it with its answer. At the timeout it returns the run as it stands: call again. Neither a timeout nor a cancelled call stops the run.',
    annotations: { title: 'Wait for a run', ...READS },
    input: Ref.extend({
      ids: z
        .array(z.number().int().positive())
        .min(1)
        .max(100)
        .optional()
        .describe('Several runs, in place of id: returns the first to rest. Leave that one out of the next call.'),
      timeoutMs: waitMs(DEFAULT_WAIT_MS),
      waitUntilExit: z.boolean().default(false).describe('Wait past "idle", until the run has ended.'),
    }),
    async run({ ids, timeoutMs, waitUntilExit, ...ref }, context) {
      if (ids && (ref.id !== undefined || ref.name !== undefined))
        throw new Error('Give ids, or one id or name, but not both.');
      if (ids) {
        for (const id of ids) await context.call('runs.get', { ...ref, id });
        return waitForAny(ids, timeoutMs, context, waitUntilExit);
      }
      const { id } = await context.call('runs.get', ref);
      return runReply(await waitFor(id, timeoutMs, context, waitUntilExit), context);
    },
  }),
  defineTool({
    name: 'send_message',
    description:
      "Send a follow-up to a run's agent, which keeps its context. It waits behind a turn in progress unless when is now, and resumes a run that has ended.",
    annotations: { title: 'Send a message', ...STARTS_WORK },
    input: Ref.extend({
      prompt: Prompt.optional().describe('The message. Leave it out only with attachments, resend or finish.'),
      attachments: AttachmentPaths,
      when: z
        .enum(['next', 'now'])
        .default('next')
        .describe('"now" steers the running turn. Until the agent has the message, it is in "queued".'),
      model: CliOptions.shape.model.describe('Another model, from the next turn on.'),
      effort: CliOptions.shape.effort.describe('Another reasoning effort, from the next turn on.'),
      resend: z.array(z.string()).optional().describe('Ids from the run\'s "unsent", to send again before any prompt.'),
      finish: z.boolean().default(false).describe('End the run gracefully after this turn.'),
      waitMs: waitMs(0),
    }),
    async run({ id: given, name, owner, waitMs, ...message }, context) {
      const { id } = await context.call('runs.get', { id: given, name, owner });
      await context.call('runs.send', { id, ...message });
      return runReply(await waitFor(id, waitMs, context), context);
    },
  }),
  defineTool({
    name: 'hand_off',
    description:
      "Continue a run's work with another provider, as when its quota is spent. The new agent gets a brief from the record, the same folder and no more access. A live run is stopped. Returns the new run.",
    annotations: { title: 'Hand a run to another provider', ...STARTS_WORK },
    input: Ref.extend({
      provider: RunRequest.shape.provider,
      prompt: Prompt.optional().describe('What to do next. Default: finish the task.'),
      waitMs: waitMs(0),
    }),
    async run({ provider, prompt, waitMs, ...ref }, context) {
      const { id } = await context.call('runs.get', ref);
      const next = await context.call('runs.handOff', { id, provider, prompt });
      return runReply(await waitFor(next.id, waitMs, context), context);
    },
  }),
  endTool(
    'stop_terminal',
    'Stop a run',
    'Interrupt a run and end its processes, and those of runs that it delegated, within 5 s. send_message can resume it.',
    'runs.stop',
  ),
  endTool(
    'close_terminal',
    'Close a run',
    'Stop a run if it is live, and close its pane in Belay. Its record stays readable.',
    'runs.close',
  ),
];
