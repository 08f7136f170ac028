import type { Worktree } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import type { Act, ActPlan, LandingStatus, OpenUpdate, Wording } from '../../../shared/landing.ts';
import type { Run } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import type { Caller } from '../../callers/caller.ts';
import { logFailure } from '../../storage/logger.ts';
import { openRefs } from '../git/checkout.ts';
import type { GitSession } from '../git/session.ts';
import { inGit, openWorktreeOf, type Parts, whileAtRest } from '../review/closing.ts';
import { findTakenBack } from '../worktrees/applied.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';
import { tidyArchives } from './disk.ts';
import { readOpenUpdate } from './open-update.ts';
import { openWorkplace, readUncommitted, type Workplace } from './plan.ts';
import { conflictPrompt, draftPrompt, readDraft } from './prompts.ts';
import { findRoute, PullRequests } from './pull-requests.ts';
import { newestBase } from './update.ts';

const FOLLOW_MS = 60_000;
/** A hook may run a whole test suite. */
const ACT_LIMIT_MS = 30 * 60_000;
const DRAFT_LIMIT_MS = 10 * 60_000;

/** Runs a person's Commit, Push and Update, one at a time in each worktree, and follows pull requests and archives. */
export class Landing {
  readonly pullRequests: PullRequests;
  readonly #parts: Parts;
  readonly #acts = new Map<string, AbortController>();
  readonly #quit = new AbortController();
  #timer: NodeJS.Timeout | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.pullRequests = new PullRequests(parts);
    void this.#keepUp();
    // What fails on a lost connection is done on the next.
    parts.machines.onConnect((machine) => void tidyArchives(parts, machine).catch(() => {}));
  }

  status(run: Run): Promise<LandingStatus> {
    const worktree = openWorktreeOf(run);
    return inGit(this.#parts, run, async (session) => {
      const refs = await openRefs(session, checkoutOf(worktree));
      const [update, base] = await Promise.all([readOpenUpdate(session, worktree), newestBase(session, worktree)]);
      return {
        takenBack: update ? [] : await findTakenBack(session, worktree),
        behind: Number(base && (await refs.lineIfAny(['rev-list', '--count', `HEAD..${base}`, '--']))),
        uncommitted: (await readUncommitted(session, worktree)).length,
        head: await refs.resolve('HEAD'),
        update: update && { method: update.method, conflicts: update.conflicts },
      };
    });
  }

  plan(run: Run, act: Act): Promise<ActPlan> {
    return inGit(this.#parts, run, async (session) => {
      const place = await openWorkplace(session, openWorktreeOf(run), act, this.#quit.signal);
      return act === 'pull-request' ? { ...place.plan, withoutGh: (await findRoute(place)).withoutGh } : place.plan;
    });
  }

  /** Refuses unless all is as in the plan that the person agreed to. */
  perform<T>(run: Run, act: Act, version: string, work: (place: Workplace) => Promise<T>): Promise<T> {
    return this.exclusively(run, async (session, worktree, signal) => {
      const place = await openWorkplace(session, worktree, act, signal);
      if (place.plan.version === version) return work(place);
      throw new Error(
        'Nothing was done, because the files or the hooks have changed since they were shown. Look again.',
      );
    });
  }

  exclusively<T>(
    run: Run,
    work: (session: GitSession, worktree: Worktree, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return whileAtRest(this.#parts, run, async (worktree) => {
      const cancel = new AbortController();
      const signal = AbortSignal.any([cancel.signal, this.#quit.signal, AbortSignal.timeout(ACT_LIMIT_MS)]);
      this.#acts.set(worktree.path, cancel);
      try {
        return await inGit(this.#parts, run, (session) => work(session, worktree, signal));
      } catch (error) {
        throw signal.aborted
          ? new Error('Git was stopped before it had finished. Your work is in the worktree.')
          : error;
      } finally {
        this.#acts.delete(worktree.path);
        await this.#parts.projects.tracker.refresh(run);
      }
    });
  }

  cancel({ worktree }: Run): void {
    this.#acts.get(worktree?.path ?? '')?.abort();
  }

  async handOver(id: number, stopped: OpenUpdate | null, caller: Caller): Promise<{ conflicts: string[] }> {
    if (!stopped) return { conflicts: [] };
    await this.send(id, conflictPrompt(stopped), caller).catch((error: unknown) => {
      throw new Error(`The ${stopped.method} has conflicts, which could not be sent to the agent. ${messageOf(error)}`);
    });
    return { conflicts: stopped.conflicts };
  }

  async draft(run: Run, of: 'commit' | 'pull-request', notes: string, caller: Caller): Promise<Wording> {
    const { id, status, progress } = run;
    const turn = progress.turns + 1;
    if (!isResting(status)) throw new Error('The agent is working. Ask for a draft when its turn has ended.');
    await this.send(id, draftPrompt(of, notes), caller);
    const after = await this.#parts.runs.wait(id, DRAFT_LIMIT_MS, false, caller);
    // A run whose check has failed stays failed, whatever it answers.
    const error = after.error?.kind === 'check' ? null : after.error;
    const isAnswered = isResting(after.status) && after.progress.turns === turn && !error;
    if (isAnswered && after.answer?.trim()) return readDraft(after.answer);
    throw new Error(`The agent gave no draft. ${error?.message ?? 'See its pane, or write one yourself.'}`);
  }

  async send(id: number, prompt: string, caller: Caller): Promise<void> {
    await this.#parts.runs.messenger.send({ id, prompt }, caller);
  }

  close(): void {
    this.#quit.abort();
    clearTimeout(this.#timer);
  }

  async #keepUp(): Promise<void> {
    const { signal } = this.#quit;
    await tidyArchives(this.#parts)
      .then(() => (signal.aborted ? undefined : this.pullRequests.followAll(signal)))
      .catch((error: unknown) => signal.aborted || logFailure('Archives could not be maintained')(error));
    if (!signal.aborted) this.#timer = setTimeout(() => void this.#keepUp(), FOLLOW_MS).unref();
  }
}
