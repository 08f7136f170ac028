import { isDeepStrictEqual } from 'node:util';
import type { Worktree } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import type { PullRequestDetails, Repository, Wording } from '../../../shared/landing.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Parts } from '../review/closing.ts';
import { openPullRequest, readLog, readPullRequest, whyNoGh } from './github.ts';
import { ownEnvironment } from './own-git.ts';
import type { Workplace } from './plan.ts';
import { feedbackPrompt } from './prompts.ts';
import { pageFor, type Remote, repositoryAt } from './remotes.ts';

/** Where a pull request goes, and from where. */
interface Route {
  into: Repository | null;
  from: Repository | null;
  withoutGh: string | null;
}

export async function findRoute(place: Workplace): Promise<Route> {
  const { push, upstream } = place.remotes;
  const from = await repositoryOf(place, push);
  const into = upstream && upstream.name !== push?.name ? await repositoryOf(place, upstream) : from;
  const withoutGh = into && from ? await whyNoGh(place.session.machine, into.host) : 'The remote is not on GitHub.';
  return { into, from, withoutGh };
}

/** The address as it is written may be a short form of the person's, for Git or for SSH. */
async function repositoryOf({ session, own }: Workplace, remote: Remote | null): Promise<Repository | null> {
  if (!remote) return null;
  const written = repositoryAt(remote.url);
  if (written && /^https?:/i.test(remote.url)) return written;
  const url = String((await own(['remote', 'get-url', '--', remote.name])).stdout).trim();
  const found = repositoryAt(url) ?? written;
  if (!found || /^https?:/i.test(url) || found.host === 'github.com') return found;
  const host = await realHost(session.machine, found.host);
  return repositoryAt(`ssh://${host}/${found.path}`) ?? found;
}

async function realHost(machine: Machine, alias: string): Promise<string> {
  const env = ownEnvironment(machine);
  const ssh = await machine.findExecutable('ssh', env);
  if (!ssh) return alias;
  const scope = machine.openScope();
  const launch = { file: ssh.file, args: [...ssh.args, '-G', '--', alias], env, cwd: machine.neutralFolder };
  const { stdout } = await scope.exec(launch).finally(() => scope.kill());
  return /^hostname (\S+)/m.exec(stdout)?.[1] ?? alias;
}

/** Opens the pull requests of worktrees, and follows them. */
export class PullRequests {
  readonly #parts: Parts;
  /** By worktree, what the person was last shown. A comment can be edited after that. */
  readonly #shown = new Map<string, PullRequestDetails>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** For a branch that has been pushed. Without `gh`, returns the page on which the person can open it. */
  async open(place: Workplace, request: Wording & { target: string; isDraft: boolean }): Promise<string | null> {
    const { projects } = this.#parts;
    const { path, branch } = place.worktree;
    const { into, from, withoutGh } = await findRoute(place);
    const head = `${from?.path.split('/')[0]}:${branch}`;
    if (into && !withoutGh) {
      const pullRequest = await openPullRequest(place.session.machine, into, { ...request, head }).catch(
        (error: unknown) => {
          throw new Error(`The branch is pushed, but no pull request was opened. ${messageOf(error)}`);
        },
      );
      projects.ledger.updateWorktree(path, { pullRequest });
      return null;
    }
    const offered = projects.ledger.worktreeAt(path)?.pushed?.link;
    const page = pageFor(offered, into, { ...request, head: into?.path === from?.path ? branch : head });
    if (page) return page;
    throw new Error(
      `The branch is pushed, but the remote offered no page for a pull request. ${withoutGh} Open one for ${branch} on its site.`,
    );
  }

  async show(worktree: Worktree): Promise<PullRequestDetails> {
    const details = await this.#read(worktree);
    this.#shown.set(worktree.path, details);
    return details;
  }

  /** Looks at each that is open, except on a target, to which that would keep a connection. A failure is told to whoever next asks for the details. */
  async followAll(signal: AbortSignal): Promise<void> {
    for (const worktree of this.#parts.store.worktrees.all()) {
      if (signal.aborted || worktree.target || worktree.state !== 'open' || worktree.pullRequest?.state !== 'open')
        continue;
      await this.#read(worktree).catch(() => {});
    }
  }

  async feedback({ path, target }: Worktree, ids: string[]): Promise<string> {
    const { machines, redactor } = this.#parts;
    const shown = this.#shown.get(path);
    const checks = shown?.checkList.filter(({ id }) => ids.includes(id)) ?? [];
    const comments = shown?.comments.filter(({ id }) => ids.includes(id)) ?? [];
    if (!shown || checks.length + comments.length < new Set(ids).size) {
      throw new Error('The pull request has changed since it was shown. Look again.');
    }
    const items = comments.map(
      ({ author, place, text }) => `${author} commented${place ? ` on ${place}` : ''}:\n${text}`,
    );
    for (const check of checks) {
      const log = await readLog(await machines.get(target), shown.repository, check);
      const lines = [`The check "${check.name}" ${check.state}.`, check.summary, log ?? '(Its log could not be read.)'];
      items.push(lines.filter(Boolean).join('\n'));
    }
    return feedbackPrompt(
      shown.number,
      items.map((text) => redactor.text(text)),
    );
  }

  async #read({ path, target, pullRequest }: Worktree): Promise<PullRequestDetails> {
    const { machines, projects } = this.#parts;
    if (!pullRequest) throw new Error('Belay has opened no pull request for that worktree.');
    const details = await readPullRequest(await machines.get(target), pullRequest);
    const { state, head, checks, comments } = details;
    const known = projects.ledger.worktreeAt(path)?.pullRequest;
    const { checks: _before, ...rest } = pullRequest;
    const now = { ...rest, state, head, commentCount: comments.length, ...(checks && { checks }) };
    if (known?.number === now.number && !isDeepStrictEqual(known, now)) {
      projects.ledger.updateWorktree(path, { pullRequest: now });
    }
    return details;
  }
}
