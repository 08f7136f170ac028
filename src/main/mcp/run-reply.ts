import { summarizeRequest } from '../../shared/approval.ts';
import { hasEnded, type Run, type RunStatus, type RunSummary } from '../../shared/run.ts';
import { clip } from '../../shared/text.ts';
import { MAX_REPLY_CHARS, type Reply, type ToolContext, takeFitting } from './tool.ts';

const PROGRESS_MS = 2000;
const LIST_BUDGET = 5000;
const CUT_NOTE = '\n[Cut to fit. read_output has the whole answer.]';

const NEXT_STEP: Partial<Record<RunStatus, string>> = {
  queued: 'Call wait_for_completion with this id. Do not start the task again.',
  running: 'Call wait_for_completion with this id. Do not start the task again.',
  waiting: 'A person must answer in Belay; you cannot. Tell the user, then call wait_for_completion with this id.',
  idle: 'Call send_message to go on, or send_message with finish: true to end the run.',
};

export function briefly({ id, name, title, provider, status, cwd, owner, progress }: RunSummary): Reply['data'] {
  return { id, name, title, provider, status, cwd, owner, progress };
}

/** Cuts a text so that the JSON of `build(text)` fits a reply, whatever its escapes cost. */
export function fitText(text: string | null, build: (text: string | null) => Reply['data']): Reply['data'] {
  let data = build(text);
  for (let kept = MAX_REPLY_CHARS; text && kept > 100 && JSON.stringify(data).length > MAX_REPLY_CHARS; kept *= 0.9) {
    data = build(clip(text, Math.floor(kept)) + CUT_NOTE);
  }
  return data;
}

export async function runReply(run: Run, { call }: ToolContext): Promise<Reply> {
  const pending = run.status === 'waiting' ? await call('approvals.pending') : [];
  const pendingApprovals = pending
    .filter(({ runId }) => runId === run.id)
    .map(({ id, request, subAgent }) => ({
      id,
      kind: request.kind,
      summary: clip(summarizeRequest(request), 500),
      subAgent,
    }));
  const delegated = await call('runs.list', { parentId: run.id, limit: 100 });
  const children = [
    ...delegated.runs.toReversed().map((child) => ({ kind: 'run', ...briefly(child) })),
    ...run.subAgents.map(({ id, name, role, state, steps, action, parentId }) => ({
      kind: 'sub-agent',
      id,
      parentId,
      name,
      role,
      status: state,
      progress: { steps, action },
    })),
  ];
  const { id, name, provider, status, cwd, error, progress, conversationId, usage } = run;
  const data = fitText(run.answer, (answer) => ({
    id,
    name,
    provider,
    status,
    cwd,
    answer,
    error: error && clip(error.message, 4000),
    errorKind: error?.kind ?? null,
    denied: takeFitting(run.denied, LIST_BUDGET),
    pendingApprovals: takeFitting(pendingApprovals, LIST_BUDGET),
    progress,
    children: takeFitting(children, LIST_BUDGET * 2),
    conversationId,
    usage,
    next: NEXT_STEP[status] ?? (run.denied.length > 0 ? 'Some actions were denied and did not happen.' : null),
  }));
  return { data, isError: hasEnded(status) && status !== 'succeeded' };
}

/** Waits for the run, telling the client how it is getting on. */
export async function waitFor(id: number, timeoutMs: number, context: ToolContext, untilExit = false): Promise<Run> {
  async function report(): Promise<void> {
    const { status, progress } = await context.call('runs.get', { id });
    context.progress(`Run ${id} is ${status}${progress.action ? `: ${progress.action}` : ''}`);
  }
  const reporter = setInterval(() => report().catch(() => clearInterval(reporter)), PROGRESS_MS);
  try {
    return await context.call('runs.wait', { id, timeoutMs, untilExit });
  } finally {
    clearInterval(reporter);
  }
}
