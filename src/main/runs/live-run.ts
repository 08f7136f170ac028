import { type Access, describeAccess, isSandboxed, isWithin } from '../../shared/access.ts';
import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import type { CallerRecord } from '../../shared/caller.ts';
import type { AgentEvent, Said } from '../../shared/event.ts';
import { attachmentsOf, infoOf, type Message, textMessage, textOf } from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import { hasEnded, isResting } from '../../shared/run-status.ts';
import type { Inbox } from '../approvals/inbox.ts';
import type { Projects } from '../projects/projects.ts';
import type { Provider } from '../providers/provider.ts';
import type { ProviderService } from '../providers/service.ts';
import type { Budgets } from './budget.ts';
import { FolderLoan, type FolderLoanParts } from './folder-loan.ts';
import { ceilingOf } from './limits.ts';
import { closeTurn } from './outbox.ts';
import { CARRY_OUT } from './plan-loop.ts';
import { QuotaWait } from './quota-wait.ts';
import { Recorder } from './recorder.ts';
import type { Reports } from './reports.ts';
import { RunAgent, type RunAgentParts, TURN_IS_OVER } from './run-agent.ts';
import {
  changeableMessages,
  type Outcome,
  type QueuedMessage,
  type RunEffect,
  type RunInput,
  type RunState,
  restingState,
  statusOf,
  transition,
} from './run-state.ts';
import type { ScriptParts } from './scripts/context.ts';
import { RunScripts } from './scripts/run-scripts.ts';
import { outcomeOfFailure } from './tally.ts';
import { isNews } from './unread.ts';
import type { RunVariables } from './variables.ts';
import { WorkClock } from './work-clock.ts';

const IDLE_PROCESS_MS = 30 * 60_000;
const GO_ON = 'The pause ended your sub-agents and background commands. Go on from where you were.';
const BUDGET_RAISED = `You were paused at a token limit, which has now been raised. ${GO_ON}`;

export interface LiveRunParts extends RunAgentParts, FolderLoanParts, ScriptParts {
  inbox: Inbox;
  budgets: Budgets;
  reports: Reports;
  projects: Projects;
  providers: ProviderService;
  variables: RunVariables;
  /** The runs under this one, at any depth, that are in a turn or wait for one. */
  busyDelegates(id: number): number[];
  /** Hands a run's work to another provider, for whoever started it. */
  moveTo(run: Run, provider: string): Promise<unknown>;
  /** The run has ended and its process is gone. */
  retired(id: number): void;
}

/** Carries out what the state machine decides, for one run that is live or still has a process. */
export class LiveRun {
  readonly run: Run;
  readonly ancestors: number[];
  readonly agent: RunAgent;
  readonly scripts: RunScripts;
  readonly quota: QuotaWait;
  /** The ids of the callers whom a person has granted this run's access. */
  readonly grantedTo = new Set<string>();
  readonly #provider: Provider;
  readonly #parts: LiveRunParts;
  readonly #recorder: Recorder;
  readonly #loan: FolderLoan;
  readonly #clock = new WorkClock(() => this.#timeOut());
  readonly #inputs: RunInput[] = [];
  #state: RunState;
  /** Aborts when the turn ends. */
  #turn = new AbortController();
  #idleTimer: NodeJS.Timeout | undefined;
  #timeoutSec = 0;
  #betweenSteps = false;
  /** The message of the latest turn. */
  #message: Message | undefined;
  /** Sets a new level. It waits for the process that has the old one to be gone. */
  #setLevel: (() => void) | undefined;

  constructor(run: Run, provider: Provider, ancestors: number[], parts: LiveRunParts) {
    this.run = run;
    this.ancestors = ancestors;
    this.#provider = provider;
    this.#parts = parts;
    this.#recorder = new Recorder(run, parts.journal, parts.redactor);
    this.#loan = new FolderLoan(
      {
        run,
        isInTurn: () => this.#state.phase === 'turn',
        lendingChanged: () => this.#setClock(),
        notice: (level, text) => this.#recorder.record({ type: 'notice', level, text }),
        yieldTurn: (why) => this.dispatch({ type: 'yield', resumeWith: textMessage(`${why} ${GO_ON}`) }),
      },
      parts,
    );
    this.scripts = new RunScripts(
      {
        run,
        recorder: this.#recorder,
        ask: (request, withdrawn) =>
          this.#state.phase === 'turn' ? this.#askInTurn(request, withdrawn) : this.#ask(request, withdrawn),
        busyChanged: () => (this.#state.phase === 'turn' ? this.#setClock() : this.#publish()),
        pauseIfSpent: (resumeWith) => this.#pauseIfSpent(resumeWith),
      },
      parts,
    );
    this.quota = new QuotaWait({
      run,
      // A delegated run with no `onQuota` of its own takes that of its nearest ancestor which has one.
      choice: () =>
        [run, ...ancestors.map((id) => parts.journal.get(id))].map((each) => each?.options.onQuota).find(Boolean) ??
        parts.projects.quotaChoiceOf(run) ??
        'stop',
      undelivered: () => this.#undelivered,
      notice: (level, text) => this.#recorder.record({ type: 'notice', level, text }),
      dispatch: (input) => this.dispatch(input),
      handOff: (to) => parts.moveTo(run, to),
      released: () => parts.queue.review(),
    });
    this.agent = new RunAgent(
      {
        run,
        recorder: this.#recorder,
        scripts: this.scripts,
        dispatch: (input) => this.dispatch(this.#state.phase === 'turn' ? this.quota.divert(input) : input),
        heard: (event) => this.#heard(event),
        ask: (request, withdrawn) => this.#askInTurn(request, withdrawn),
      },
      provider,
      parts,
    );
    this.#state = restingState(run.keepOpen, hasEnded(run.status) ? { status: run.status, error: run.error } : null);
  }

  get isStopping(): boolean {
    return this.#state.phase === 'stopping';
  }

  get isBeingInterrupted(): boolean {
    return this.#state.interrupted !== undefined && (this.#state.phase === 'turn' || this.isStopping);
  }

  get changeableMessages(): QueuedMessage[] {
    return changeableMessages(this.#state);
  }

  get hasProcess(): boolean {
    return this.#state.process !== 'none';
  }

  /** The latest turn's message, while its agent has not got it. */
  get #undelivered(): Message | undefined {
    return this.run.messages.some(({ id }) => id === this.#message?.id) ? this.#message : undefined;
  }

  get #lineage(): number[] {
    return [this.run.id, ...this.ancestors];
  }

  /** An effect may cause another input; that one waits, so that each sees a settled state. */
  dispatch(input: RunInput): void {
    if (this.#inputs.push(input) > 1) return;
    try {
      for (const next of this.#inputs) {
        if (next.type === 'stop') void this.scripts.stop();
        const [state, ...effects] = transition(this.#state, next);
        this.#state = state;
        if (state.process === 'none') this.#setLevel?.();
        for (const effect of effects) this.#perform(effect);
      }
    } finally {
      this.#inputs.length = 0;
    }
    this.#publish();
  }

  /** Puts these in the place of `changeableMessages`, and records which were edited or removed. */
  rearrange(messages: QueuedMessage[]): void {
    for (const { id, parts } of this.changeableMessages) {
      const now = messages.find((each) => each.id === id);
      if (!now) this.#recorder.record({ type: 'dropped-prompt', messageId: id });
      else if (now.parts !== parts) this.#recorder.record({ type: 'queued-prompt', ...wordsOf(now) });
    }
    this.dispatch({ type: 'rearrange', messages });
  }

  warn(text: string): void {
    this.#recorder.record({ type: 'notice', level: 'warning', text });
  }

  /** Call it when the folders of a queued run have changed. */
  requeue(): void {
    if (this.#state.phase === 'queue') this.#enqueue();
  }

  checkCanChangeAccess(): void {
    const { phase } = this.#state;
    if (phase === 'grant' || phase === 'budget') throw new Error(`Answer the card of run ${this.run.id} first.`);
    if (this.#setLevel) throw new Error(`The level of run ${this.run.id} is being changed just now.`);
  }

  /**
   * Resolves once the level holds. Only a widening can do without a new process: what the old one has left running
   * keeps its access. To stop being read-only takes the folder's lock, and so a new place in the queue.
   */
  async changeAccess(access: Access, reason: string, carriesOutPlan: boolean): Promise<void> {
    const before = this.run.options.access;
    const apply = (): void => {
      const wasSandboxed = this.run.options.wasSandboxed ?? (isSandboxed(before) || undefined);
      this.run.options = { ...this.run.options, access, wasSandboxed };
      // A person let those callers write to the run at the old level, so a wider one needs a new card.
      if (!isWithin(access, before)) this.grantedTo.clear();
    };
    const tell = (): void => {
      const text = `Access changed ${reason}: ${describeAccess(access)}. Before: ${describeAccess(before)}.`;
      this.#recorder.record({ type: 'notice', level: 'info', text });
    };
    const mayStay = isWithin(before, access) && before.sandbox !== 'read-only' && !carriesOutPlan;
    if (mayStay && this.#state.process === 'attached') {
      apply();
      const follows = await this.agent.followAccess();
      // It may have ended, or come to wait for a card, meanwhile.
      if (follows || !this.hasProcess) {
        tell();
        return this.#publish();
      }
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#setLevel = () => {
      this.#setLevel = undefined;
      apply();
      tell();
      resolve();
    };
    const changed = `Your access level is now: ${describeAccess(access)}.`;
    const goOn = textMessage(carriesOutPlan ? `${CARRY_OUT} ${changed}` : `You were paused. ${changed} ${GO_ON}`);
    this.dispatch({ type: 'restart', resumeWith: this.#undelivered ?? goOn });
    return promise;
  }

  /** Waits for a run that this one delegated, with its slot, folders and clock on hold. */
  waitForDelegate(wait: () => Promise<void>, abandoned: AbortSignal): Promise<void> {
    return this.#loan.during(wait, AbortSignal.any([abandoned, this.#turn.signal]));
  }

  #publish(): void {
    const { run } = this;
    const { journal, redactor, topics, retired } = this.#parts;
    const status = statusOf(this.#state);
    const ended = hasEnded(status);
    const resting = isResting(status);
    run.status = status;
    if (resting) this.quota.end();
    run.keepOpen = this.#state.keepOpen;
    this.#showQueue();
    run.error = ended ? redactor.value(this.#state.outcome?.error ?? null, 'printed') : null;
    if (!resting) run.unread = undefined;
    else if (run.endedAt === null && isNews(run)) run.unread = true;
    run.endedAt = resting ? (run.endedAt ?? Date.now()) : null;
    if (resting || this.isStopping) run.progress.action = resting ? null : 'stopping';
    this.#setClock();
    clearTimeout(this.#idleTimer);
    if (status === 'idle') this.#idleTimer = setTimeout(() => this.dispatch({ type: 'detach' }), IDLE_PROCESS_MS);
    if (ended && !this.hasProcess && !this.scripts.isBusy) {
      this.agent.dropIdentity();
      retired(run.id);
    }
    journal.touch(run);
    journal.flush();
    topics.notify(`run:${run.id}`);
  }

  /** Gives the run's messages the order and the stages that they have in the state. */
  #showQueue(): void {
    const { run, changeableMessages: changeable } = this;
    const { messages } = this.#state;
    const placeOf = (id: string): number => messages.findIndex((each) => each.id === id);
    for (const shown of run.messages) {
      const waiting = messages[placeOf(shown.id)];
      if (shown.state === 'unsent' || (waiting && changeable.includes(waiting))) delete shown.stage;
      else shown.stage = waiting?.steers ? 'steering' : 'sending';
    }
    run.messages.sort((a, b) => placeOf(a.id) - placeOf(b.id));
  }

  #setClock(): void {
    const isHeld = this.#state.asking > 0 || this.#loan.isLending || this.scripts.isBusy;
    this.#clock.setRunning(this.#state.phase === 'turn' && !isHeld);
  }

  #perform(effect: RunEffect): void {
    switch (effect.type) {
      case 'announce': {
        const { message, queued } = effect;
        if (!queued) this.#parts.reports.putAway(this.run);
        const turn = this.run.progress.turns + 1;
        this.#recorder.record({
          ...(queued ? { type: 'queued-prompt' } : { type: 'prompt', turn }),
          ...wordsOf(message),
        });
        break;
      }
      case 'steer-turn':
        this.agent.steer(effect.message);
        break;
      case 'record-steering':
        this.#parts.outbox.remove(this.run, effect.message.id);
        this.#recorder.record({
          type: 'prompt',
          turn: this.run.progress.turns,
          steered: true,
          ...wordsOf(effect.message),
        });
        break;
      case 'interrupt-turn':
        void this.agent.interrupt();
        break;
      case 'ask-grant':
        void this.#askGrant(effect.message);
        break;
      case 'ask-budget':
        void this.#askBudget();
        break;
      case 'record-pause':
        this.#parts.tracker.turnEnded(this.run);
        this.#recorder.record({ type: 'turn-end', status: 'waiting' });
        break;
      case 'enqueue':
        this.#enqueue();
        break;
      case 'release':
        this.#parts.queue.release(this.run.id);
        break;
      case 'start-turn':
        this.#turn = new AbortController();
        this.#message = effect.message;
        this.#betweenSteps = false;
        this.run.interrupted = undefined;
        this.#timeoutSec = this.run.options.timeoutSec ?? this.#parts.settings.values.timeoutSec;
        this.#clock.reset(this.#timeoutSec);
        void this.agent.runTurn(effect.message);
        break;
      case 'withdraw-approvals':
        this.#turn.abort();
        this.#parts.inbox.withdrawAll(this.run.id, 'its turn ended');
        break;
      case 'record-outcome':
        this.#parts.tracker.turnEnded(this.run);
        this.scripts.forgetTurn();
        this.#recordOutcome(effect.outcome);
        break;
      case 'close-process':
        void this.agent.close(effect.gracefully);
        break;
    }
  }

  async #askGrant(message: QueuedMessage): Promise<void> {
    const caller = message.needsGrant ?? this.run.starter;
    const { access } = this.run.options;
    const ceiling = ceilingOf(this.#parts.settings.values, caller, this.#parts.projects.levelsOf(this.run));
    this.run.progress.action = 'waiting for wider access';
    const decision = await this.#ask({ kind: 'access', access, ceiling, prompt: textOf(message) }, undefined, caller);
    if (decision.withdrawn) return;
    if (decision.verdict === 'allow') {
      this.grantedTo.add(caller.id);
      this.dispatch({ type: 'granted' });
      return;
    }
    const why = decision.message ? ` (${decision.message})` : '';
    const denial = `Wider access was denied${why}. Start a run with the default sandbox and approvals instead.`;
    this.dispatch({ type: 'stop', outcome: outcomeOfFailure({ kind: 'denied', message: denial }) });
  }

  async #askBudget(): Promise<void> {
    this.run.progress.action = 'paused at its token budget';
    const isPaused = (): boolean => this.#state.phase === 'budget';
    const goesOn = await this.#parts.budgets.topUp(this.#lineage, (request) => this.#ask(request), isPaused);
    if (goesOn) this.dispatch({ type: 'unpause' });
  }

  #pauseIfSpent(resumeWith?: Message): boolean {
    const spent = this.#parts.budgets.exhausted(this.#lineage) !== null;
    if (spent) this.dispatch({ type: 'pause', resumeWith: resumeWith ?? textMessage(BUDGET_RAISED) });
    return spent;
  }

  /** The budget is checked between a tool's result and the next model call, so that no command or answer is cut. */
  #heard(event: AgentEvent): void {
    if (event.type !== 'usage') this.#betweenSteps = event.type === 'tool-result';
    if (this.#betweenSteps && this.#state.phase === 'turn') this.#pauseIfSpent();
    if (this.#state.phase === 'turn') this.#loan.hear(event);
  }

  #ask(request: ApprovalRequest, withdrawn?: AbortSignal, starter?: CallerRecord): Promise<Answer> {
    const asker = {
      run: this.run,
      starter,
      record: this.#recorder.record.bind(this.#recorder),
      waiting: (count: number) => this.dispatch({ type: 'asking', count }),
    };
    return this.#parts.inbox.ask(asker, request, withdrawn);
  }

  /** Outside a turn the run holds no lock, so nothing may be done then. */
  async #askInTurn(request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Answer> {
    if (this.#state.phase !== 'turn') return TURN_IS_OVER;
    const over = AbortSignal.any([this.#turn.signal, ...(withdrawn ? [withdrawn] : [])]);
    return this.#loan.guard(request, over, () => this.#ask(request, withdrawn));
  }

  #enqueue(): void {
    const { run } = this;
    const { queue, providers, variables, journal } = this.#parts;
    const queuedAt = performance.now();
    queue.enqueue({
      runId: run.id,
      target: run.target,
      writes: run.options.access.sandbox === 'read-only' ? [] : [run.cwd, ...run.options.addDirs],
      ancestors: this.ancestors,
      heldBack: () =>
        this.quota.reason ??
        (providers.isPausedFor(run.provider, queuedAt, run.target) && variables.usesHostAccount(run)
          ? `${this.#provider.label} is signed out`
          : null),
      admitted: () => {
        if (!this.#pauseIfSpent()) this.dispatch({ type: 'admitted' });
      },
      waits(reason) {
        if (run.progress.action === reason) return;
        run.progress.action = reason;
        journal.touch(run);
      },
    });
  }

  #recordOutcome(outcome: Outcome): void {
    const succeeded = outcome.status === 'succeeded';
    if ((succeeded || outcome.error?.kind === 'signed-out') && this.#parts.variables.usesHostAccount(this.run)) {
      this.#parts.providers.noteSignIn(this.run.provider, succeeded, this.run.target);
    }
    const busy = succeeded && this.#state.messages.length === 0 ? this.#parts.busyDelegates(this.run.id) : [];
    for (const id of busy) this.warn(`It answered before run ${id}, which it delegated, had finished.`);
    this.run.interrupted = this.#state.interrupted && true;
    // An interrupted run goes back to `idle`, which would otherwise read as a finished turn.
    if (this.run.interrupted && this.#state.messages.length === 0)
      this.warn('The turn was interrupted before it had finished.');
    for (const event of closeTurn(this.run, outcome, this.#state.messages, this.agent.takeForkPoint()))
      this.#recorder.record(event);
  }

  #timeOut(): void {
    const message = `The turn was stopped after ${this.#timeoutSec} s of work. Send a message to go on, or raise the time limit.`;
    this.dispatch({ type: 'stop', outcome: outcomeOfFailure({ kind: 'timeout', message }) });
  }
}

function wordsOf(message: Message): Said {
  const attachments = attachmentsOf(message).map(infoOf);
  return { text: textOf(message), messageId: message.id, ...(attachments.length > 0 && { attachments }) };
}
