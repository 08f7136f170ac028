import { randomUUID } from 'node:crypto';
import { isWithin } from '../../shared/access.ts';
import { describeCaller } from '../../shared/caller.ts';
import { hasEnded, isResting, type Run, type RunRef, type RunSummary, type StartRequest } from '../../shared/run.ts';
import { type Caller, recordOf } from '../callers/caller.ts';
import type { Machines } from '../machines/machines.ts';
import { Pools } from '../machines/targets/pools.ts';
import type { WorktreePlacement } from '../projects/worktrees/placement.ts';
import type { Provider } from '../providers/provider.ts';
import { findRole, type Role, roleFiles } from '../providers/roles.ts';
import type { RunStore } from '../storage/run-store.ts';
import { Budgets } from './budget.ts';
import { draftRun } from './draft.ts';
import { type HandOffSource, handOffRequest } from './hand-off.ts';
import { answerableFor, ceilingOf, checkConversation, checkDepth, checkWithinParent } from './limits.ts';
import { LiveRun, type LiveRunParts } from './live-run.ts';
import { interruptedBy } from './recovery.ts';
import type { Outcome } from './run-state.ts';
import { outcomeOfFailure } from './tally.ts';

const MAX_LIVE_RUNS = 1000;
/** Only a backstop: a stop ends within five seconds. */
const STOP_WAIT_MS = 30_000;

export interface RunServiceParts extends Omit<LiveRunParts, 'retired' | 'ceilingOf' | 'budgets'> {
  store: RunStore;
  machines: Machines;
  worktrees: WorktreePlacement;
  dataFolder: string;
}

interface Loan {
  provider: string;
  conversationId: string;
  cwd: string;
  target?: string;
  runId: number | null;
}

/** Starts, finds, continues and stops runs for a caller. */
export class RunService {
  readonly #parts: RunServiceParts & LiveRunParts;
  readonly #live = new Map<number, LiveRun>();
  /** By provider and conversation: why no run may use it just now. */
  readonly #lent = new Map<string, string>();
  readonly #pools: Pools;
  #quitting = false;

  constructor(parts: RunServiceParts) {
    this.#parts = {
      ...parts,
      budgets: new Budgets({
        ...parts,
        edit: (id, change) => this.edit(id, change),
        stopTree: (id, outcome) => void this.#stop(this.#treeOf(id), () => outcome),
      }),
      retired: (id) => this.#live.delete(id),
      ceilingOf: (caller) => ceilingOf(parts.settings.values, caller),
    };
    this.#pools = new Pools({
      membersOf: (name) => parts.machines.membersOf(name),
      slotsOf: (target) => parts.machines.slotsOf(target),
      turnsOn: (target) => parts.queue.turnsOn(target),
    });
    parts.topics.on('host', () => {
      const { problem } = parts.journal;
      // Work that cannot be recorded must not go on.
      if (problem) queueMicrotask(() => this.#stopBusy(outcomeOfFailure({ kind: 'other', message: problem })));
    });
  }

  get({ id, name, owner }: RunRef): Run {
    if (id === undefined && name === undefined) throw new Error("Give the run's id or name.");
    const found = id ?? this.#parts.store.idOfName(name ?? '', owner ?? null);
    const run = found === undefined ? undefined : this.#parts.journal.get(found);
    if (!run) {
      const wanted = id ?? `named "${name}"${owner ? ` with owner "${owner}"` : ''}`;
      throw new Error(`There is no run ${wanted}. list_terminals or "belay ls" shows the runs.`);
    }
    if (owner !== undefined && run.owner !== owner) {
      throw new Error(`Run ${run.id} does not have the owner "${owner}". Check the id, or leave owner out.`);
    }
    return run;
  }

  /** `replaced` is the run whose work it takes over. */
  async start(request: StartRequest, caller: Caller, replaced: RunSummary | null = null): Promise<Run> {
    const { providers, settings, store } = this.#parts;
    if (request.target === undefined) return this.#start(request, caller, replaced);
    settings.requireValid();
    const provider = providers.get(request.provider);
    const [first] = request.conversationId ? store.inConversation(provider.id, request.conversationId) : [];
    return this.#pools.place(
      request.target,
      first?.target,
      (target) => providers.ready(provider, target),
      (target) => this.#start({ ...request, target }, caller, replaced),
    );
  }

  /** Starts them all, or none if one is refused. */
  async startComparison(requests: StartRequest[], caller: Caller): Promise<Run[]> {
    const comparison = randomUUID();
    const drafted = await Promise.all(
      requests.map(async (request) => ({ request, draft: await this.#draft(request, caller, null) })),
    );
    return drafted.map(({ request, draft }) => this.#launch({ ...draft, comparison }, request, caller));
  }

  async #start(request: StartRequest, caller: Caller, replaced: RunSummary | null): Promise<Run> {
    return this.#launch(await this.#draft(request, caller, replaced), request, caller);
  }

  async #draft(request: StartRequest, caller: Caller, replaced: RunSummary | null): Promise<Omit<Run, 'id'>> {
    const { providers, settings, store, redactor, machines, worktrees } = this.#parts;
    const { maxDepth, maxTokens } = settings.requireValid();
    const provider = providers.get(request.provider);
    // Outside the team it would escape the budget and Stop, and queue behind the parent that waits for it.
    const inherited = replaced?.parentId && this.#isWorking(replaced.parentId) ? replaced.parentId : null;
    const parentId = caller.runId ?? inherited;
    const role = await this.#roleFor(provider, request);
    const machine = await machines.get(request.target);
    const redact = (text: string): string => redactor.text(text);
    // A delegated run already spends from the budget above it.
    const budgeted = { ...request, maxTokens: request.maxTokens ?? (parentId === null ? maxTokens : undefined) };
    const starter = recordOf(replaced ? answerableFor(replaced, caller) : caller);
    const asked = await draftRun(budgeted, { provider, role, machine, starter, parentId, redact });
    await providers.ready(provider, asked.target);

    const parent = parentId === null ? undefined : this.#working(parentId);
    const draft = worktrees.locate(asked, parent);
    // The run that it replaces was checked against that parent, before it was given any worktree.
    if (parent && parent.id !== inherited) checkWithinParent(draft, parent);
    checkDepth(this.#lineage(parentId), maxDepth);
    if (draft.conversationId) {
      const earlier = store.inConversation(provider.id, draft.conversationId);
      await Promise.all(earlier.map(({ id, status }) => (hasEnded(status) ? this.#untilDetached(id) : undefined)));
    }
    return request.isolation ? worktrees.isolate(draft) : draft;
  }

  /** Checks what may have changed while the run was drafted, and starts it with no wait in between. */
  #launch(draft: Omit<Run, 'id'>, request: StartRequest, caller: Caller): Run {
    const { store, journal, worktrees } = this.#parts;
    const { parentId, provider, conversationId } = draft;
    this.#checkAccepting();
    if (parentId !== null) this.#working(parentId);
    worktrees.checkUsable(draft);
    if (conversationId) {
      this.#checkNotLent(provider, conversationId);
      checkConversation(draft, store.inConversation(provider, conversationId), (id) => this.#live.has(id));
    }
    const run = journal.create(draft);
    const live = this.#revive(run);
    if (request.identity) live.holdIdentity(request.identity);
    this.#deliver(live, request.prompt, caller);
    return this.get({ id: run.id });
  }

  async send(id: number, prompt: string | undefined, finish: boolean, caller: Caller): Promise<Run> {
    if (prompt === undefined && !finish) throw new Error('Give a prompt, or set finish to end the run.');
    if (prompt !== undefined) {
      if (this.#live.get(id)?.isStopping) await this.#untilDetached(id);
      this.#parts.settings.requireValid();
      this.#checkAccepting();
      const run = this.get({ id });
      const sender = caller.runId === undefined ? undefined : this.#working(caller.runId);
      // Its own parent was checked at the start, before it was given any worktree.
      if (sender && sender.id !== run.parentId) checkWithinParent(run, sender);
      this.#parts.worktrees.checkUsable(run);
      if (run.conversationId) {
        this.#checkNotLent(run.provider, run.conversationId);
        const others = this.#parts.store.inConversation(run.provider, run.conversationId).filter((it) => it.id !== id);
        checkConversation(run, others, (other) => this.#live.has(other));
      }
      const live = this.#live.get(id) ?? this.#revive(run);
      live.run.closed = false;
      this.#deliver(live, prompt, caller);
    }
    if (finish) this.#live.get(id)?.dispatch({ type: 'finish' });
    return this.get({ id });
  }

  async wait(id: number, timeoutMs: number, untilExit: boolean, caller: Caller): Promise<Run> {
    const isDone = (): boolean => {
      const { status } = this.get({ id });
      return untilExit ? hasEnded(status) && !this.#live.has(id) : isResting(status);
    };
    const wait = (): Promise<void> => this.#parts.topics.until(`run:${id}`, isDone, timeoutMs, caller.signal);
    const waiter = this.#live.get(caller.runId ?? 0);
    const isAncestor = waiter && this.#live.get(id)?.ancestors.includes(waiter.run.id);
    await (isAncestor && timeoutMs > 0 ? waiter.whileLending(wait) : wait());
    // What the caller edits next must not be taken for the agent's work.
    if (timeoutMs > 0) await this.#parts.tracker.catchUp(this.get({ id }));
    return this.get({ id });
  }

  /** Also stops the runs that it delegated, at any depth. */
  async stop(id: number, caller: Caller): Promise<Run> {
    this.get({ id });
    const outcomeFor = ({ run }: LiveRun): Outcome => {
      const cause =
        run.id === id ? `Stopped by ${describeCaller(caller)}.` : `Stopped with run ${id}, which delegated it.`;
      return outcomeOfFailure({ kind: 'stopped', message: `${cause} Send a message to resume.` });
    };
    await this.#stop(this.#treeOf(id), outcomeFor);
    return this.get({ id });
  }

  async close(id: number, caller: Caller): Promise<Run> {
    await this.stop(id, caller);
    return this.edit(id, (run) => Object.assign(run, { closed: true }));
  }

  /** Ends these runs. One that is idle has succeeded; any other is stopped with its tree, for this reason. */
  async halt(ids: number[], message: string): Promise<void> {
    const live = ids.flatMap((id) => this.#live.get(id) ?? []);
    const affected = live.flatMap((each) => (isResting(each.run.status) ? each : this.#treeOf(each.run.id)));
    await this.#stop([...new Set(affected)], () => outcomeOfFailure({ kind: 'stopped', message }));
  }

  /** The new run is made first, so that a refusal leaves the old one working. */
  async handOff(source: HandOffSource, providerId: string, prompt: string | undefined, caller: Caller): Promise<Run> {
    const { providers, worktrees, tracker } = this.#parts;
    const { run } = source;
    const provider = providers.get(providerId);
    if (run) worktrees.checkUsable(run);
    const request = await handOffRequest(source, run ? await tracker.changedFiles(run) : [], provider, prompt);
    if (!run) return this.start(request, caller);
    const { id } = run;
    const next = await this.start(request, caller, run);
    // Linked first, so that whoever waits for the old run learns where the work went.
    this.edit(id, (each) => Object.assign(each, { handedTo: next.id }));
    this.edit(next.id, (each) => Object.assign(each, { handedFrom: id }));
    // An agent that hands on its own work is the new run's parent, and waits for it.
    if (!this.#lineage(next.parentId).includes(id)) {
      const outcome = outcomeOfFailure({ kind: 'stopped', message: `Handed off to run ${next.id}.` });
      await this.#stop(this.#treeOf(id), () => outcome);
    }
    return this.get({ id: next.id });
  }

  /** Gives a conversation to a terminal, stopping `runId` first. Runs get `refusal` until the result is called. */
  async lend(
    { provider, conversationId, cwd, target, runId }: Loan,
    refusal: string,
    caller: Caller,
  ): Promise<() => void> {
    const others = this.#parts.store.inConversation(provider, conversationId).filter(({ id }) => id !== runId);
    const holder = others.find(({ id }) => this.#live.has(id));
    if (holder) throw new Error(`That conversation is open in run ${holder.id}. Take that run over instead.`);
    checkConversation({ cwd, target }, others, () => false);
    const key = `${provider} ${conversationId}`;
    this.#lent.set(key, refusal);
    const release = (): void => void this.#lent.delete(key);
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
    const [live] = ids.flatMap((id) => this.#treeOf(id));
    if (live) throw new Error(`Run ${live.run.id} is still open. Stop it first.`);
    const unreviewed = ids.find((id) => store.get(id)?.worktree?.state === 'open');
    if (unreviewed) throw new Error(`Run ${unreviewed} has an open worktree. Apply, keep or discard it first.`);
    store.delete(ids);
    topics.bump('runs');
    topics.bump('approvals');
  }

  async quit(): Promise<void> {
    this.#quitting = true;
    await this.#stop([...this.#live.values()], () => interruptedBy('Belay quit during this run.'));
  }

  /** Runs that have not started go first, or a freed slot would start them. */
  async #stop(runs: LiveRun[], outcomeFor: (live: LiveRun) => Outcome): Promise<void> {
    for (const live of runs.toSorted((a, b) => Number(a.hasProcess) - Number(b.hasProcess) || b.run.id - a.run.id)) {
      live.dispatch({ type: 'stop', outcome: outcomeFor(live) });
    }
    await Promise.all(runs.map(({ run }) => this.#untilDetached(run.id)));
  }

  #treeOf(id: number): LiveRun[] {
    return [...this.#live.values()].filter(({ run, ancestors }) => run.id === id || ancestors.includes(id));
  }

  /** Changes the live copy if there is one, which would otherwise overwrite the change. */
  edit(id: number, change: (run: Run) => void): Run {
    const run = this.#live.get(id)?.run ?? this.get({ id });
    change(run);
    this.#parts.journal.touch(run);
    this.#parts.journal.flush();
    return this.get({ id });
  }

  #stopBusy(outcome: Outcome): void {
    const busy = [...this.#live.values()].filter(({ run }) => ['queued', 'running', 'waiting'].includes(run.status));
    void this.#stop(
      busy.filter((live) => !live.isStopping),
      () => outcome,
    );
  }

  #untilDetached(id: number): Promise<void> {
    return this.#parts.topics.until(`run:${id}`, () => !this.#live.get(id)?.hasProcess, STOP_WAIT_MS);
  }

  #checkNotLent(provider: string, conversationId: string): void {
    const refusal = this.#lent.get(`${provider} ${conversationId}`);
    if (refusal) throw new Error(refusal);
  }

  #checkAccepting(): void {
    if (this.#quitting) throw new Error('Belay is quitting. Start it again and retry.');
    if (this.#parts.journal.problem) throw new Error(this.#parts.journal.problem);
    if (this.#live.size >= MAX_LIVE_RUNS) throw new Error(`${MAX_LIVE_RUNS} runs are live. Stop or finish some first.`);
  }

  /** A request that was on its way when its sender was stopped must not outlive the stop. */
  #working(id: number): Run {
    const live = this.#live.get(id);
    if (!live || !this.#isWorking(id)) throw new Error(`Run ${id} has ended and cannot delegate.`);
    return live.run;
  }

  #isWorking(id: number): boolean {
    const live = this.#live.get(id);
    return live !== undefined && !live.isStopping && !hasEnded(live.run.status);
  }

  #lineage(id: number | null): number[] {
    return id === null ? [] : [id, ...this.#lineage(this.get({ id }).parentId)];
  }

  #revive(run: Run): LiveRun {
    const live = new LiveRun(run, this.#parts.providers.get(run.provider), this.#lineage(run.parentId), this.#parts);
    this.#live.set(run.id, live);
    return live;
  }

  /** The ceiling holds for every message: steering a wider run is as good as starting one. */
  #deliver(live: LiveRun, text: string, caller: Caller): void {
    const asker = answerableFor(live.run, caller);
    const allowed =
      asker.rights.has('exceedCeiling') ||
      live.grantedTo.has(asker.id) ||
      isWithin(live.run.options.access, this.#parts.ceilingOf(asker));
    live.dispatch({ type: 'message', message: { text, needsGrant: allowed ? null : recordOf(asker) } });
  }

  async #roleFor(provider: Provider, { agent, target }: StartRequest): Promise<Role | undefined> {
    const role = findRole(this.#parts.dataFolder, agent);
    if (role || agent === undefined) return role;
    await this.#parts.providers.ready(provider, target);
    const own = await this.#parts.providers.agentsOf(provider, target);
    if (own.some(({ name }) => name === agent)) return undefined;
    const names = [...roleFiles(this.#parts.dataFolder), ...own].map(({ name }) => name).join(', ');
    throw new Error(`${provider.label} has no agent "${agent}". Use one of: ${names}.`);
  }
}
