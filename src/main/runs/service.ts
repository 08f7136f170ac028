import type { ParsedInput } from '../../shared/api/index.ts';
import { describeCaller } from '../../shared/caller.ts';
import type { Failure } from '../../shared/failure.ts';
import type { Run, RunRef, RunReport, RunSummary, StartRequest } from '../../shared/run.ts';
import { hasEnded, isResting } from '../../shared/run-status.ts';
import { oneLine } from '../../shared/text.ts';
import type { Caller } from '../callers/caller.ts';
import { absentCaller } from '../callers/identify.ts';
import { type ConversationHandlers, conversationHandlers } from './conversation-handlers.ts';
import { Conversations, type ConversationUse } from './conversations.ts';
import { type HandOffSource, handOff } from './hand-off.ts';
import { knownEvents } from './known-turns.ts';
import { Launcher } from './launcher.ts';
import { LevelChanger } from './level-changer.ts';
import type { LiveRun } from './live-run.ts';
import { LiveRuns } from './live-runs.ts';
import { Messenger } from './messenger.ts';
import { Outbox } from './outbox.ts';
import type { RunParts, RunServiceParts } from './parts.ts';
import { checkQuotaChoice, QUOTA_IS_BACK } from './quota-wait.ts';
import { Reports } from './reports.ts';
import type { Outcome } from './run-state.ts';
import { Preparation } from './scripts/preparation.ts';
import { refreshChecks } from './scripts/stale-checks.ts';
import { Spares } from './spares/spares.ts';
import { outcomeOfFailure } from './tally.ts';
import { isReadByReport } from './unread.ts';

const MAX_TITLE_CHARS = 200;

/** What the rest of the host can do with runs. `messenger` takes messages to them. */
export class RunService {
  readonly messenger: Messenger;
  readonly conversation: ConversationHandlers;
  readonly levels: LevelChanger;
  readonly preparation: Preparation;
  readonly #launcher: Launcher;
  readonly #parts: RunParts;
  readonly #runs: LiveRuns;

  constructor(parts: RunServiceParts) {
    const { store, journal, redactor } = parts;
    const spares = new Spares(parts.machines.local.env.BELAY_SPARES !== '0');
    for (const topic of ['settings', 'providers'] as const) parts.topics.on(topic, () => spares.dropAll());
    const records = {
      spares,
      outbox: new Outbox(store.messages, journal, redactor),
      reports: new Reports(store.reports, journal),
      moveTo: (run: Run, provider: string) => this.handOffRun(run.id, provider, undefined, absentCaller(run.starter)),
    };
    this.#runs = new LiveRuns({ ...parts, ...records });
    this.#parts = { ...parts, ...records, runs: this.#runs, conversations: new Conversations(store, this.#runs) };
    this.messenger = new Messenger(this.#parts);
    this.levels = new LevelChanger(this.#parts);
    this.preparation = new Preparation(this.#parts);
    this.#launcher = new Launcher(this.#parts, this.messenger, this.levels.proofs);
    this.conversation = conversationHandlers(this.#parts, this.#launcher);
  }

  get(ref: RunRef): Run {
    return this.#runs.read(ref);
  }

  /** Holds the results of runs' checks against their files as they are now. */
  refreshChecks(runs: RunSummary[]): Promise<void> {
    return refreshChecks(runs, this.#parts.tracker, (id, change) => this.edit(id, change));
  }

  edit(id: number, change: (run: Run) => void): Run {
    return this.#runs.edit(id, change);
  }

  start(request: StartRequest, caller: Caller): Promise<Run> {
    return this.#launcher.start(request, caller);
  }

  startFork({ conversationId, ...request }: ParsedInput<'runs.startFork'>, caller: Caller): Promise<Run> {
    const origin = { resumed: true, forkedConversationId: conversationId, pendingStart: { conversationId } } as const;
    return this.#launcher.start(request, caller, null, origin);
  }

  startComparison(requests: StartRequest[], caller: Caller): Promise<Run[]> {
    return this.#launcher.startComparison(requests, caller);
  }

  report(id: number, caller: Caller): RunReport {
    const run = this.get({ id });
    if (isReadByReport(run) && !caller.signal.aborted)
      this.edit(id, (each) => Object.assign(each, { unread: undefined }));
    return this.#parts.reports.tell(run, caller);
  }

  handOff(source: HandOffSource, providerId: string, prompt: string | undefined, caller: Caller): Promise<Run> {
    return handOff({ ...this.#parts, launcher: this.#launcher }, source, providerId, prompt, caller);
  }

  handOffRun(id: number, provider: string, prompt: string | undefined, caller: Caller): Promise<Run> {
    const run = this.get({ id });
    const events = knownEvents(this.#parts.store, run, run.lastSeq);
    return this.handOff({ ...run, run, events }, provider, prompt, caller);
  }

  /** A run that has already spent its quota does it at once, as do those under it that wait by its choice. */
  async chooseOnQuota(id: number, onQuota: string | undefined, caller: Caller): Promise<Run> {
    checkQuotaChoice(onQuota, this.#parts.providers);
    const run = this.edit(id, (each) => Object.assign(each, { options: { ...each.options, onQuota } }));
    const failure = run.error?.kind === 'quota' && run.handedTo === null ? run.error : null;
    for (const { quota } of this.#runs.treeOf(id)) quota.followChoice();
    if (failure && (onQuota ?? 'stop') !== 'stop') await this.#waitAfterAll(run, failure, caller);
    this.#parts.queue.review();
    return this.edit(id, () => {});
  }

  retryQuota(id: number): void {
    for (const { run, quota } of this.#runs.treeOf(id)) if (run.quotaWait?.until) quota.tryNow();
  }

  /** The wait is in place before the message is queued, or its turn would start at once. */
  async #waitAfterAll({ id, messages }: Run, failure: Failure, caller: Caller): Promise<void> {
    this.edit(id, (run) => Object.assign(run, { quotaWait: { failure, until: null } }));
    const resend = messages.map((message) => message.id);
    const request = {
      id,
      when: 'next' as const,
      finish: false,
      ...(resend.length > 0 ? { resend } : { prompt: QUOTA_IS_BACK }),
    };
    await this.messenger.send(request, caller).catch((error: unknown) => {
      this.edit(id, (run) => Object.assign(run, { quotaWait: undefined }));
      throw error;
    });
    this.#runs.find(id)?.quota.begin(failure);
  }

  async wait(id: number, timeoutMs: number, untilExit: boolean, caller: Caller): Promise<Run> {
    await this.waitAny([id], timeoutMs, untilExit, caller);
    return this.get({ id });
  }

  /** The first of them to rest, or `null` if none has in time. */
  async waitAny(ids: number[], timeoutMs: number, untilExit: boolean, caller: Caller): Promise<number | null> {
    const isDone = (id: number): boolean => {
      const { status } = this.get({ id });
      return untilExit ? hasEnded(status) && !this.#runs.find(id) : isResting(status);
    };
    for (const id of ids) this.get({ id });
    const over = new AbortController();
    const wait = async (): Promise<void> => {
      const until = (id: number): Promise<void> =>
        this.#parts.topics.until(
          `run:${id}`,
          () => isDone(id),
          timeoutMs,
          AbortSignal.any([caller.signal, over.signal]),
        );
      await Promise.race(ids.map(until)).finally(() => over.abort());
    };
    const waiter = this.#runs.find(caller.runId);
    const isAncestor = waiter && ids.some((id) => this.#runs.find(id)?.ancestors.includes(waiter.run.id));
    await (isAncestor && timeoutMs > 0 ? waiter.waitForDelegate(wait, caller.signal) : wait());
    const done = ids.filter(isDone).map((id) => this.get({ id }));
    const [first] = done.toSorted((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
    // What the caller edits next must not be taken for the agent's work.
    if (first && timeoutMs > 0) await this.#parts.tracker.catchUp(first, 'changes');
    if (first) await this.refreshChecks([this.get({ id: first.id })]);
    return first?.id ?? null;
  }

  /** Also stops the runs that it delegated, at any depth. */
  async stop(id: number, caller: Caller): Promise<Run> {
    this.get({ id });
    const outcomeFor = ({ run }: LiveRun): Outcome => {
      const cause =
        run.id === id ? `Stopped by ${describeCaller(caller)}.` : `Stopped with run ${id}, which delegated it.`;
      return outcomeOfFailure({ kind: 'stopped', message: `${cause} Send a message to resume.` });
    };
    await this.#runs.stop(this.#runs.treeOf(id), outcomeFor);
    return this.get({ id });
  }

  async close(id: number, caller: Caller): Promise<Run> {
    await this.stop(id, caller);
    return this.edit(id, (run) => Object.assign(run, { closed: true }));
  }

  rename(id: number, given: string): void {
    const title = oneLine(this.#parts.redactor.text(given), MAX_TITLE_CHARS);
    if (title === '') throw new Error('Give the run a title.');
    this.edit(id, (run) => Object.assign(run, { title, renamedAt: Date.now() }));
    this.#parts.inbox.retitleRun(id, title);
  }

  async archive(ids: number[]): Promise<void> {
    const all = this.#parts.store.withDelegates(ids).map((id) => this.get({ id }));
    const busy = all.find(({ status }) => !isResting(status));
    if (busy) throw new Error(`Run ${busy.id} is still at work. Stop it first, or let it finish.`);
    const halted = this.halt(
      all.map(({ id }) => id),
      'Archived.',
    );
    const archived = { archived: true, closed: true, pinned: undefined, unread: undefined };
    for (const { id } of all) this.edit(id, (run) => Object.assign(run, archived));
    await halted;
  }

  /** Ends these runs. One that is idle has succeeded; any other is stopped with its tree, for this reason. */
  async halt(ids: number[], message: string): Promise<void> {
    const live = ids.flatMap((id) => this.#runs.find(id) ?? []);
    const affected = live.flatMap((each) => (isResting(each.run.status) ? each : this.#runs.treeOf(each.run.id)));
    await this.#runs.stop([...new Set(affected)], () => outcomeOfFailure({ kind: 'stopped', message }));
  }

  /** Gives a conversation to a terminal, stopping `runId` first. Runs get `refusal` until the result is called. */
  async giveToTerminal(
    { runId, ...use }: ConversationUse & { runId: number | null },
    refusal: string,
    caller: Caller,
  ): Promise<() => void> {
    const release = this.#parts.conversations.reserve(use, runId, refusal);
    try {
      if (runId !== null) await this.stop(runId, caller);
    } catch (error) {
      release();
      throw error;
    }
    return release;
  }

  /** Deletes the record of these runs for good, or of none if one is live or has delegated a run that is. */
  forget(runs: Pick<Run, 'id' | 'createdAt'>[]): void {
    const { store, journal, topics } = this.#parts;
    journal.flush();
    if (journal.problem) throw new Error(journal.problem);
    const ids = runs.filter(({ id, createdAt }) => store.get(id)?.createdAt === createdAt).map(({ id }) => id);
    const [live] = ids.flatMap((id) => this.#runs.treeOf(id));
    if (live) throw new Error(`Run ${live.run.id} is still open. Stop it first.`);
    const unreviewed = ids.find((id) => store.holdsOpenWorktree(id));
    if (unreviewed) throw new Error(`Run ${unreviewed} has an open worktree. Apply, keep or discard it first.`);
    store.delete(ids);
    topics.bump('runs');
    topics.bump('approvals');
  }

  async quit(): Promise<void> {
    await Promise.all([this.#runs.quit(), this.#parts.spares.close()]);
  }
}
