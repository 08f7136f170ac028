import { resolve } from 'node:path';
import { z } from 'zod';
import { Prompt, type Run, type RunRequest } from '../../shared/run.ts';
import { hasEnded, type RunStatus } from '../../shared/run-status.ts';
import { clip } from '../../shared/text.ts';
import { totalTokens } from '../../shared/usage.ts';
import { realFolder } from '../machines/paths/folders.ts';
import { caveatsReply } from './caveats-reply.ts';
import { fitText } from './run-reply.ts';
import { type Reply, type ToolContext, takeFitting } from './tool.ts';

// The vocabulary of antigravity-subagent-mcp, mapped onto runs. A job is the run that has its id for a name.

export const JOB_PROVIDER = 'antigravity';
const STREAM_OWNER = 'gemini-stream-jobs';

const PermissionMode = z.enum(['default', 'sandbox', 'auto-approve']);

export const JobRequest = z.object({
  prompt: Prompt.describe('The whole task. A leading slash command, such as /teamwork-preview, is acted on.'),
  working_directory: z.string().optional().describe('Absolute path of the folder to work in.'),
  model: z.string().optional(),
  mode: z.enum(['accept-edits', 'plan']).optional(),
  effort: z.enum(['low', 'medium', 'high']).optional(),
  permission_mode: PermissionMode.optional().describe(
    '"default" asks a person in Belay for each write. "sandbox" and "auto-approve" (the default) work unasked, which that person must grant.',
  ),
  agent: z.string().optional(),
  conversation_id: z.string().optional().describe('From an earlier result.'),
  continue_latest: z.boolean().default(false).describe("Continue the folder's latest conversation in Belay."),
  project: z.string().optional(),
  new_project: z.boolean().default(false),
  add_directories: z.array(z.string()).max(32).default([]),
  timeout_seconds: z.number().int().min(30).max(21_600).default(300),
  session_mode: z.enum(['print', 'stream']).default('print').describe('"stream" stays open for interact_gemini_task.'),
});

const ACCESS: Record<z.infer<typeof PermissionMode>, Pick<RunRequest, 'sandbox' | 'approvals'>> = {
  default: { sandbox: 'workspace-write', approvals: 'ask' },
  sandbox: { sandbox: 'workspace-write', approvals: 'auto' },
  'auto-approve': { sandbox: 'danger-full-access', approvals: 'auto' },
};

const STATES: Record<RunStatus, [state: string, result?: string]> = {
  queued: ['queued'],
  running: ['running'],
  waiting: ['running'],
  idle: ['running', 'SUCCESS'],
  succeeded: ['success', 'SUCCESS'],
  blocked: ['error', 'ERROR'],
  failed: ['error', 'ERROR'],
  timed_out: ['timed_out', 'TIMEOUT'],
  cancelled: ['cancelled', 'CANCELLED'],
  interrupted: ['interrupted', 'INTERRUPTED'],
};

/** The effort is part of a model's name, and `agy` refuses a pair that disagrees. */
export function defaultModel({ defaults }: ToolContext, effort = 'high'): string {
  return defaults.ANTIGRAVITY_DEFAULT_MODEL || `gemini-3.8-flash-${effort}`;
}

export function defaultPermissionMode({ defaults }: ToolContext): z.infer<typeof PermissionMode> {
  const mode = PermissionMode.safeParse(defaults.ANTIGRAVITY_PERMISSION_MODE || 'auto-approve').data;
  if (!mode) throw new Error(`ANTIGRAVITY_PERMISSION_MODE must be one of: ${PermissionMode.options.join(', ')}.`);
  return mode;
}

export async function startJob(job: z.output<typeof JobRequest>, context: ToolContext): Promise<Run> {
  if (job.conversation_id && job.continue_latest) throw new Error('Give conversation_id or continue_latest, not both.');
  if (job.project && job.new_project) throw new Error('Give project or new_project, not both.');
  const cwd = resolve(context.cwd, job.working_directory || context.defaults.ANTIGRAVITY_DEFAULT_CWD || '.');
  const keepOpen = job.session_mode === 'stream';
  return context.call('runs.start', {
    provider: JOB_PROVIDER,
    prompt: job.prompt,
    cwd,
    name: crypto.randomUUID(),
    owner: keepOpen ? STREAM_OWNER : 'gemini-jobs',
    ...ACCESS[job.permission_mode ?? defaultPermissionMode(context)],
    // Models fill optional arguments with empty strings.
    model: job.model || defaultModel(context, job.effort),
    effort: job.effort,
    plan: job.mode === 'plan',
    agent: job.agent || undefined,
    conversationId: job.continue_latest ? await latestConversation(cwd, context) : job.conversation_id || undefined,
    project: job.project || undefined,
    newProject: job.new_project,
    addDirs: job.add_directories.map((folder) => resolve(cwd, folder)),
    timeoutSec: job.timeout_seconds,
    slashCommands: true,
    keepOpen,
  });
}

async function latestConversation(cwd: string, { call }: ToolContext): Promise<string> {
  const folder = realFolder(cwd, 'working_directory');
  const { runs } = await call('runs.list', { limit: 2000 });
  const id = runs.find(
    (run) => run.provider === JOB_PROVIDER && run.cwd === folder && run.conversationId,
  )?.conversationId;
  if (!id) throw new Error(`Belay has no earlier Antigravity conversation in ${cwd}. Give conversation_id instead.`);
  return id;
}

export function isStreamJob(run: Run): boolean {
  return run.owner === STREAM_OWNER;
}

export async function jobReply({ id }: Pick<Run, 'id'>, { call }: ToolContext): Promise<Reply> {
  const run = await call('runs.report', { id });
  const { denied, warnings, earlierTurns } = caveatsReply(run);
  const [state, status] = STATES[run.status];
  const { usage, progress } = run;
  const data = fitText(run.answer, (answer) => ({
    job_id: run.name,
    state: progress.action === 'stopping' ? 'stopping' : state,
    started_at: new Date(run.createdAt).toISOString(),
    completed_at: hasEnded(run.status) && run.endedAt ? new Date(run.endedAt).toISOString() : null,
    model: run.options.model,
    working_directory: run.cwd,
    slash_command: /^\/\S+/.exec(run.title)?.[0] ?? null,
    session_mode: isStreamJob(run) ? 'stream' : 'print',
    num_turns: progress.turns,
    conversation_id: run.conversationId,
    attempts: 1,
    warnings,
    earlier_turns: earlierTurns,
    progress: {
      phase: run.status,
      current_step: progress.steps,
      current_action: run.status === 'waiting' ? 'waiting for a person to answer in Belay' : progress.action,
      subagents: takeFitting(run.subAgents, 10_000),
    },
    result: status && {
      status,
      response: answer ?? '',
      error: run.error ? clip(run.error.message, 4000) : undefined,
      conversation_id: run.conversationId,
      denied_actions: denied,
      usage: {
        input_tokens: usage.inputTokens - usage.cachedTokens,
        output_tokens: usage.outputTokens,
        thinking_tokens: usage.reasoningTokens,
        cache_read_tokens: usage.cachedTokens,
        total_tokens: totalTokens(usage),
      },
    },
  }));
  return { data, isError: hasEnded(run.status) && run.status !== 'succeeded' };
}
