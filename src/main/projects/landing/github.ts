// Speaks to GitHub through `gh api`, so that Belay never holds the person's token.
import { z } from 'zod';
import type {
  PullCheck,
  PullCheckState,
  PullComment,
  PullRequest,
  PullRequestDetails,
  Repository,
  Wording,
} from '../../../shared/landing.ts';
import { clip, stripControls } from '../../../shared/text.ts';
import { withDeadline } from '../../deadline.ts';
import type { Machine } from '../../machines/machine.ts';
import { collectOutput, type ExecResult } from '../../machines/process/scope.ts';
import { ownEnvironment } from './own-git.ts';

const LIMIT_MS = 60_000;
const MAX_TEXT_CHARS = 8000;
const NO_GH = "GitHub's command, gh, is not installed.";

const QUERY = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    state headRefOid mergeable
    commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100) { totalCount nodes {
      ... on CheckRun { databaseId name conclusion detailsUrl title summary }
      ... on StatusContext { context state targetUrl description }
    } } } } } }
    reviews(last: 50) { totalCount nodes { id author { login } body } }
    comments(last: 50) { totalCount nodes { id author { login } body } }
    reviewThreads(last: 100) { totalCount nodes {
      isResolved path line comments(first: 30) { totalCount nodes { id author { login } body } }
    } }
  } }
}`;

const Maybe = z.string().nullish();
const listOf = <Node extends z.ZodType>(node: Node) => z.object({ totalCount: z.number(), nodes: z.array(node) });
const Comments = listOf(
  z.object({ id: z.string(), author: z.object({ login: z.string() }).nullable(), body: z.string() }),
);
const Context = z.object({
  ...{
    databaseId: z.number().nullish(),
    name: Maybe,
    conclusion: Maybe,
    detailsUrl: Maybe,
    title: Maybe,
    summary: Maybe,
  },
  ...{ context: Maybe, state: Maybe, targetUrl: Maybe, description: Maybe },
});
const Rollup = z.object({ statusCheckRollup: z.object({ contexts: listOf(Context) }).nullable() });
const Pull = z.object({
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  headRefOid: z.string(),
  mergeable: z.string(),
  commits: z.object({ nodes: z.array(z.object({ commit: Rollup })) }),
  reviews: Comments,
  comments: Comments,
  reviewThreads: listOf(
    z.object({ isResolved: z.boolean(), path: z.string(), line: z.number().nullable(), comments: Comments }),
  ),
});
const Answer = z.object({ data: z.object({ repository: z.object({ pullRequest: Pull }) }) });
const Opened = z.object({
  number: z.number().int(),
  html_url: z.url({ protocol: /^https?$/ }),
  head: z.object({ sha: z.string() }),
});
const Refusal = z.object({ errors: z.array(z.object({ message: Maybe, field: Maybe, code: Maybe })) });

/** Why `gh` cannot be used for this host, or `null`. It needs no network. */
export async function whyNoGh(machine: Machine, host: string): Promise<string | null> {
  const result = await runGh(machine, () => ['auth', 'token', '--hostname', host]);
  if (!result) return NO_GH;
  return result.code === 0 ? null : `gh is not signed in to ${host}.`;
}

/** `head` is as in `owner:branch`. One that is open for it already is taken as it is. */
export async function openPullRequest(
  machine: Machine,
  repository: Repository,
  { head, target, title, body, isDraft }: Wording & { head: string; target: string; isDraft: boolean },
): Promise<PullRequest> {
  const pulls = `repos/${repository.path}/pulls`;
  const [known] = parse(z.array(Opened), await api(machine, repository, `${pulls}?${new URLSearchParams({ head })}`));
  const request = { head, base: target, title, body, draft: isDraft };
  const opened = known ?? parse(Opened, await api(machine, repository, pulls, request));
  return { repository, number: opened.number, url: opened.html_url, state: 'open', head: opened.head.sha };
}

export async function readPullRequest(machine: Machine, known: PullRequest): Promise<PullRequestDetails> {
  const { repository, number, url } = known;
  const [owner, name] = repository.path.split('/');
  const text = await api(machine, repository, 'graphql', { query: QUERY, variables: { owner, name, number } });
  const pull = parse(Answer, text).data.repository.pullRequest;
  const contexts = pull.commits.nodes[0]?.commit.statusCheckRollup?.contexts ?? { totalCount: 0, nodes: [] };
  const checkList = contexts.nodes.map(toCheck);
  const threads = pull.reviewThreads.nodes.filter(({ isResolved }) => !isResolved);
  const isCut = ({ totalCount, nodes }: { totalCount: number; nodes: unknown[] }): boolean => totalCount > nodes.length;
  const states = [...checkList.map(({ state }) => state), isCut(contexts) && 'pending'];
  return {
    ...{ repository, number, url, head: pull.headRefOid, checkList },
    state: ({ OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const)[pull.state],
    checks: (['failed', 'pending', 'passed', 'skipped'] as const).find((state) => states.includes(state)),
    hasConflicts: pull.mergeable === 'CONFLICTING',
    comments: [
      ...toComments(pull.reviews, null),
      ...threads.flatMap(({ path, line, comments }) => toComments(comments, line ? `${path}:${line}` : path)),
      ...toComments(pull.comments, null),
    ],
    isPartial: [
      contexts,
      pull.reviews,
      pull.comments,
      pull.reviewThreads,
      ...threads.map((each) => each.comments),
    ].some(isCut),
  };
}

/** What a job of GitHub Actions printed, up to its last error. Other checks have no log that `gh` can read. */
export async function readLog(machine: Machine, repository: Repository, { id }: PullCheck): Promise<string | null> {
  const job = /^run-(\d+)$/.exec(id)?.[1];
  const log =
    job && (await api(machine, repository, `repos/${repository.path}/actions/jobs/${job}/logs`).catch(() => null));
  if (!log) return null;
  const lines = stripControls(log)
    .replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '')
    .split('\n');
  const last = lines.findLastIndex((line) => line.startsWith('##[error]'));
  return lines
    .slice(0, last < 0 ? undefined : last + 1)
    .join('\n')
    .slice(-MAX_TEXT_CHARS);
}

function toCheck(context: z.infer<typeof Context>, at: number): PullCheck {
  const url = context.detailsUrl ?? context.targetUrl ?? '';
  return {
    id: context.databaseId ? `run-${context.databaseId}` : `status-${context.context ?? at}`,
    name: context.name ?? context.context ?? 'A check',
    state: stateOf(context.conclusion ?? context.state),
    summary: clip([context.title, context.summary, context.description].filter(Boolean).join('\n'), MAX_TEXT_CHARS),
    url: /^https?:\/\//.test(url) ? url : null,
  };
}

/** Whatever is not known to be harmless counts as a failure: cancelled, timed out, in need of action. */
function stateOf(verdict: string | null | undefined): PullCheckState {
  if (!verdict || verdict === 'PENDING' || verdict === 'EXPECTED') return 'pending';
  if (verdict === 'SKIPPED' || verdict === 'NEUTRAL') return 'skipped';
  return verdict === 'SUCCESS' ? 'passed' : 'failed';
}

function toComments({ nodes }: z.infer<typeof Comments>, place: string | null): PullComment[] {
  return nodes
    .filter(({ body }) => body.trim())
    .map(({ id, author, body }) => ({ id, author: author?.login ?? 'ghost', place, text: clip(body, MAX_TEXT_CHARS) }));
}

function parse<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> {
  const answer = schema.safeParse(jsonOrNull(text));
  if (answer.success) return answer.data;
  throw new Error(`GitHub's answer is not one that Belay knows: ${clip(stripControls(text), 200)}`);
}

function jsonOrNull(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** With `body` it is a POST. */
async function api(machine: Machine, { host }: Repository, path: string, body?: object): Promise<string> {
  const args = (file?: string): string[] => ['api', '--hostname', host, path, ...(file ? ['--input', file] : [])];
  const result = await runGh(machine, args, body && JSON.stringify(body));
  if (!result) throw new Error(`${NO_GH} Install it from cli.github.com, and run "gh auth login".`);
  const { code, stdout, stderr } = result;
  if (code === 0) return stdout;
  const words = clip(stripControls(stderr).replace(/^gh: /, '').trim(), 500);
  if (code === 4 || /HTTP 401/.test(words)) {
    throw new Error(`gh is not signed in to ${host}. Run "gh auth login --hostname ${host}".`);
  }
  if (!stdout && !/HTTP \d{3}/.test(words))
    throw new Error(`${host} could not be reached. Check the network.\n${words}`);
  const reasons =
    Refusal.safeParse(jsonOrNull(stdout)).data?.errors.map(
      ({ message, field, code }) => message ?? `The ${field} is ${code}`,
    ) ?? [];
  throw new Error(`${host} refused: ${[...new Set([words, ...reasons])].join('. ')}`);
}

/** In a folder of no project, so that it starts no Git there. `null` if it is not installed. */
async function runGh(
  machine: Machine,
  args: (inputFile?: string) => string[],
  input?: string,
): Promise<ExecResult | null> {
  const {
    GH_FORCE_TTY: _tty,
    CLICOLOR_FORCE: _colour,
    GH_DEBUG: _debug,
    DEBUG: _all,
    ...own
  } = ownEnvironment(machine);
  const env = { ...own, GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1' };
  const gh = await machine.findExecutable('gh', env);
  if (!gh) return null;
  const scope = machine.openScope();
  try {
    const file = input && (await scope.writeScratchFile('request.json', input));
    const started = scope.spawn({ file: gh.file, args: [...gh.args, ...args(file)], env, cwd: machine.neutralFolder });
    const late = (): ExecResult => ({ code: null, stdout: '', stderr: 'It gave no answer within a minute.' });
    return await withDeadline(collectOutput(started), LIMIT_MS, late);
  } finally {
    await scope.kill();
  }
}
