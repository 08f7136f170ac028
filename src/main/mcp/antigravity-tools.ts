import { z } from 'zod';
import { messageOf } from '../../shared/failure.ts';
import { Prompt, type Run } from '../../shared/run.ts';
import { hasEnded } from '../../shared/run-status.ts';
import {
  defaultModel,
  defaultPermissionMode,
  isStreamJob,
  JOB_PROVIDER,
  JobRequest,
  jobReply,
  startJob,
} from './antigravity-jobs.ts';
import { waitFor } from './run-reply.ts';
import { defineTool, ENDS_WORK, READS, STARTS_WORK, type ToolContext, type ToolSet } from './tool.ts';

const Job = z.object({ job_id: z.uuid().describe('From start_gemini_task or delegate_to_gemini.') });
const UNTIL_DONE_MS = 2_000_000_000;
const FINISH_WAIT_MS = 45_000;

function findJob(jobId: string, { call }: ToolContext): Promise<Run> {
  return call('runs.get', { name: jobId }).catch(() => {
    throw new Error(`There is no job ${jobId}. Use the job_id that start_gemini_task returned.`);
  });
}

async function findStreamJob(jobId: string, context: ToolContext): Promise<Run> {
  const run = await findJob(jobId, context);
  if (!isStreamJob(run))
    throw new Error('This needs a job with session_mode "stream". Start one with its conversation_id.');
  return run;
}

export const ANTIGRAVITY_TOOLS: ToolSet = {
  instructions:
    'Delegates work to Gemini through the Antigravity CLI, run and supervised by Belay. Use delegate_to_gemini for a short task, and start_gemini_task with get_gemini_task for a long one. A job may wait for a person to approve it in Belay; no tool can do that for them.',
  tools: [
    defineTool({
      name: 'delegate_to_gemini',
      description: 'Run a task and wait for its result. For work that may take over a minute, use start_gemini_task.',
      annotations: { title: 'Delegate to Gemini', ...STARTS_WORK },
      input: JobRequest,
      run: async (job, context) =>
        jobReply(await waitFor((await startJob(job, context)).id, UNTIL_DONE_MS, context), context),
    }),
    defineTool({
      name: 'start_gemini_task',
      description: 'Start a task in the background and return its job_id at once.',
      annotations: { title: 'Start a Gemini task', ...STARTS_WORK },
      input: JobRequest,
      run: async (job, context) => jobReply(await startJob(job, context), context),
    }),
    defineTool({
      name: 'get_gemini_task',
      description: "Read a job's state and progress, and its result once a turn is over.",
      annotations: { title: 'Read a Gemini task', ...READS },
      input: Job,
      run: async ({ job_id }, context) => jobReply(await findJob(job_id, context), context),
    }),
    defineTool({
      name: 'interact_gemini_task',
      description: 'Send another turn to an open stream job. It cannot approve a tool call.',
      annotations: { title: 'Message a Gemini task', ...STARTS_WORK },
      input: Job.extend({ input: Prompt, end_session: z.boolean().default(false).describe('Finish after this turn.') }),
      async run({ job_id, input, end_session }, context) {
        const { id, status } = await findStreamJob(job_id, context);
        if (hasEnded(status)) throw new Error('This job has ended. Start a new one with its conversation_id.');
        return jobReply(await context.call('runs.send', { id, prompt: input, finish: end_session }), context);
      },
    }),
    defineTool({
      name: 'finish_gemini_task',
      description: 'End a stream job gracefully after its current turn.',
      annotations: { title: 'Finish a Gemini task', ...ENDS_WORK, destructiveHint: false },
      input: Job,
      async run({ job_id }, context) {
        const { id } = await findStreamJob(job_id, context);
        await context.call('runs.send', { id, finish: true });
        return jobReply(await waitFor(id, FINISH_WAIT_MS, context, true), context);
      },
    }),
    defineTool({
      name: 'cancel_gemini_task',
      description: 'Stop a queued or running job and end its processes.',
      annotations: { title: 'Cancel a Gemini task', ...ENDS_WORK },
      input: Job,
      async run({ job_id }, context) {
        const { id } = await findJob(job_id, context);
        return { data: (await jobReply(await context.call('runs.stop', { id }), context)).data };
      },
    }),
    defineTool({
      name: 'antigravity_status',
      description: 'Check that the Antigravity CLI is installed and signed in, and list its models and agents.',
      annotations: { title: 'Check Antigravity', ...READS },
      input: z.object({}),
      async run(_, context) {
        const status = await context.call('providers.status', { provider: JOB_PROVIDER, refresh: true });
        const errors = [status.problem, status.signedIn === false && 'Signed out. Sign in on the Providers screen.'];
        const agents = await context.call('providers.agents', { provider: JOB_PROVIDER }).catch((error: unknown) => {
          errors.push(messageOf(error));
          return [];
        });
        const ready = !errors.some(Boolean);
        const models = status.models.map(({ id }) => id);
        const data = {
          status: ready ? 'READY' : 'ERROR',
          cli_path: status.path,
          cli_version: status.version,
          default_model: defaultModel(context),
          default_model_available: models.includes(defaultModel(context)),
          default_permission_mode: defaultPermissionMode(context),
          models,
          agents: agents.map(({ name }) => name),
          errors: errors.filter(Boolean),
        };
        return { data, isError: !ready };
      },
    }),
    defineTool({
      name: 'open_dashboard',
      description: "Show Belay's window, where each job streams and approvals are answered.",
      annotations: { title: 'Show the window', ...READS },
      input: z.object({ auto_open: z.boolean().default(true) }),
      async run({ auto_open }, { call }) {
        if (auto_open) await call('host.reveal', {});
        return { data: { status: 'READY', opened: auto_open } };
      },
    }),
  ],
};
