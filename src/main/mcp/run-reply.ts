import type { Call } from '../../shared/api/index.ts';
import { type Approval, summarizeRequest } from '../../shared/approval.ts';
import type { Check } from '../../shared/check.ts';
import type { Run, RunSummary } from '../../shared/run.ts';
import { hasEnded, type RunStatus } from '../../shared/run-status.ts';
import { runMember, subAgentMembers, type TeamMember } from '../../shared/team.ts';
import { clip } from '../../shared/text.ts';
import { withWarning } from '../../shared/warnings.ts';
import { caveatsReply } from './caveats-reply.ts';
import { changesReply } from './changes-reply.ts';
import { MAX_REPLY_CHARS, type Reply, type ToolContext, takeFitting } from './tool.ts';

const PROGRESS_MS = 2000;
const LIST_BUDGET = 5000;
/** Characters for all of a reply's lists together, which leaves room for an error and the start of an answer. */
const LISTS_TOGETHER = 30_000;
const CUT_NOTE = '\n[Cut to fit. read_output has the whole answer.]';

const NEXT_STEP: Partial<Record<RunStatus, string>> = {
  queued: 'Call wait_for_completion with this id. Do not start the task again.',
  running: 'Call wait_for_completion with this id. Do not start the task again.',
  waiting: 'A person must answer in Belay; you cannot. Tell the user, then call wait_for_completion with this id.',
  idle: 'Call send_message to go on, or send_message with finish: true to end the run.',
};

export function briefly({
  id,
  name,
  title,
  provider,
  status,
  cwd,
  target,
  owner,
  progress,
  warnings,
  check,
}: RunSummary): Reply['data'] {
  return {
    id,
    name,
    title,
    provider,
    status,
    cwd,
    target,
    owner,
    progress,
    warnings: warnings.length > 0 ? warnings : undefined,
    check: check && { status: check.status },
  };
}

/** Cuts a text so that the JSON of `build(text)` fits a reply, whatever its escapes cost. */
export function fitText(text: string | null, build: (text: string | null) => Reply['data']): Reply['data'] {
  let data = build(text);
  for (let kept = MAX_REPLY_CHARS; text && kept > 100 && JSON.stringify(data).length > MAX_REPLY_CHARS; kept *= 0.9) {
    data = build(clip(text, Math.floor(kept)) + CUT_NOTE);
  }
  return data;
}

function checkReply({ status, command, exitCode, output, attempts, changedTests }: Check): Reply['data'] {
  const changed = changedTests.length > 0 ? takeFitting(changedTests, 1000) : undefined;
  return { status, command: clip(command, 1000), exitCode, output, attempts, changedTests: changed };
}

function nextStep({ status, error, denied, handedTo, conversationId, messages }: Run): string | null {
  if (hasEnded(status) && handedTo !== null) return `The work goes on in run ${handedTo}.`;
  if (error?.kind === 'quota') {
    const reset = error.resetsAt ? `, or send_message after ${new Date(error.resetsAt).toISOString()}` : '';
    return `Call hand_off to go on with another provider${reset}.`;
  }
  if (hasEnded(status) && error && messages.length > 0) {
    return 'The messages in "unsent" never reached the agent. If they are still wanted, give their ids as resend to send_message.';
  }
  if (error && conversationId === null) {
    return 'No conversation began, so the agent does not know the task. To try again, give the whole task again.';
  }
  return NEXT_STEP[status] ?? (denied.length > 0 ? 'Some actions were denied and did not happen.' : null);
}

async function answerElsewhere(call: Call): Promise<string | null> {
  const { windowProblem } = await call('host.status');
  return (
    windowProblem &&
    `A person must answer with "belay approvals" in a terminal; you cannot. Tell the user that, and why Belay could not open its window; then call wait_for_completion with this id. ${windowProblem}`
  );
}

/** Everything under a run, at any depth, parents first. */
async function teamOf(run: RunSummary, pending: Approval[], call: Call): Promise<TeamMember[]> {
  const { runs } = await call('runs.list', { parentId: run.id, limit: 2000 });
  const below = runs.toReversed().map(async (child) => [runMember(child), ...(await teamOf(child, pending, call))]);
  return [...subAgentMembers(run, pending), ...(await Promise.all(below)).flat()];
}

export async function runReply(
  { id }: Pick<Run, 'id'>,
  { call }: ToolContext,
  more: Reply['data'] = {},
): Promise<Reply> {
  const run = await call('runs.report', { id });
  const pending = await call('approvals.pending');
  const pendingApprovals = pending
    .filter(({ runId }) => runId === run.id)
    .map(({ id, request, subAgent }) => ({
      id,
      kind: request.kind,
      summary: clip(summarizeRequest(request), 500),
      subAgent,
    }));
  const team = await teamOf(run, pending, call);
  const { role, tokens } = runMember(run);
  const review = await call('changes.get', { id });
  const changed = changesReply(run, review);
  // The agent's answer and `changedFiles` still tell of what a person has taken back.
  const caveats = caveatsReply({ ...run, warnings: (review.undone ?? []).reduce(withWarning, run.warnings) });
  const next = (run.status === 'waiting' && (await answerElsewhere(call))) || nextStep(run);
  const check = run.check && checkReply(run.check);
  const taken = JSON.stringify([caveats, check, changed, takeFitting(pendingApprovals, LIST_BUDGET)]).length;
  const children = takeFitting(team, Math.min(LIST_BUDGET * 2, LISTS_TOGETHER - taken));
  const { name, provider, status, cwd, error, progress, conversationId, usage } = run;
  const data = fitText(run.answer, (answer) => ({
    id,
    name,
    provider,
    status,
    cwd,
    target: run.target,
    answer,
    error: error && clip(error.message, 4000),
    errorKind: error?.kind ?? null,
    ...caveats,
    check,
    pendingApprovals: takeFitting(pendingApprovals, LIST_BUDGET),
    progress: { ...progress, role, tokens },
    children,
    childrenLeftOut: team.length - children.length || undefined,
    conversationId,
    usage,
    ...changed,
    handedFrom: run.handedFrom ?? undefined,
    handedTo: run.handedTo ?? undefined,
    ...more,
    next,
  }));
  return { data, isError: hasEnded(status) && status !== 'succeeded' };
}

export function waitFor(id: number, timeoutMs: number, context: ToolContext, untilExit = false): Promise<Run> {
  return withProgress([id], context, context.call('runs.wait', { id, timeoutMs, untilExit }));
}

/** The first of them to rest. If none does in time, the one that most needs attention. `others` has the rest. */
export async function waitForAny(
  ids: number[],
  timeoutMs: number,
  context: ToolContext,
  untilExit: boolean,
): Promise<Reply> {
  const first = await withProgress(ids, context, context.call('runs.waitAny', { ids, timeoutMs, untilExit }));
  const runs = await Promise.all(ids.map((id) => context.call('runs.get', { id })));
  const id = first ?? runs.find(({ status }) => status === 'waiting')?.id ?? Math.min(...ids);
  const others = runs.filter((run) => run.id !== id).map((run) => ({ id: run.id, status: run.status }));
  return runReply({ id }, context, { others });
}

/** Tells the client how the runs are getting on. */
async function withProgress<T>(ids: number[], context: ToolContext, waiting: Promise<T>): Promise<T> {
  async function describe(id: number): Promise<string> {
    const { status, progress } = await context.call('runs.get', { id });
    return `Run ${id} is ${status}${progress.action ? `: ${progress.action}` : ''}`;
  }
  const report = async (): Promise<void> => context.progress((await Promise.all(ids.map(describe))).join('. '));
  const reporter = setInterval(() => report().catch(() => clearInterval(reporter)), PROGRESS_MS);
  return waiting.finally(() => clearInterval(reporter));
}
