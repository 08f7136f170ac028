import type { Access } from '../../shared/access.ts';
import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import type { CallerRecord } from '../../shared/caller.ts';
import type { AgentEvent } from '../../shared/event.ts';
import { messageOf } from '../../shared/failure.ts';
import type { Identity } from '../../shared/identity.ts';
import { textMessage } from '../../shared/message.ts';
import { hasEnded, isResting, type Run } from '../../shared/run.ts';
import type { Inbox } from '../approvals/inbox.ts';
import type { Topics } from '../callers/topics.ts';
import type { ChangeTracker } from '../projects/checkpoints/tracker.ts';
import type { Provider } from '../providers/provider.ts';
import type { ProviderService } from '../providers/service.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import type { Budgets } from './budget.ts';
import type { Journal } from './journal.ts';
import { PlanLoop } from './plan-loop.ts';
import { Recorder } from './recorder.ts';
import type { RunProcess, RunProcessPlan } from './run-process.ts';
import {
  type Message,
  type Outcome,
  type RunEffect,
  type RunInput,
  type RunState,
  restingState,
  statusOf,
  transition,
} from './run-state.ts';
import { outcomeOfFailure } from './tally.ts';
import type { TurnQueue } from './turn-queue.ts';
import { WorkClock } from './work-clock.ts';

const IDLE_PROCESS_MS = 30 * 60_000;
const RESUME_PROMPT = 'You were paused at a token limit, which has now been raised. Go on from where you were.';

export interface LiveRunParts {
  journal: Journal;
  queue: TurnQueue;
  inbox: Inbox;
  budgets: Budgets;
  providers: ProviderService;
  settings: SettingsFile;
  topics: Topics;
  redactor: Redactor;
  tracker: ChangeTracker;
  startProcess(
    run: Run,
    provider: Provider,
    link: Pick<RunProcessPlan, 'context' | 'lost'>,
    identity?: Identity,
  ): RunProcess;
  ceilingOf(caller: CallerRecord): Access;
  /** The run has ended and its process is gone. */
  retired(id: number): void;
}

/** Carries out what the state machine decides, for one run that is live or still has a process. */
export class LiveRun {
  readonly run: Run;
  readonly ancestors: number[];
  /** The ids of the callers whom a person has granted this run's access. */
  readonly grantedTo = new Set<string>();
  readonly #provider: Provider;
  readonly #parts: LiveRunParts;
  readonly #recorder: Recorder;
  readonly #planLoop: PlanLoop;
  readonly #clock = new WorkClock(() => this.#timeOut());
  readonly #inputs: RunInput[] = [];
  #state: RunState;
  #process: RunProcess | undefined;
  #identity: { variables: Identity; unmask(): void } | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #timeoutSec = 0;
  #lending = 0;
  #betweenSteps = false;

  constructor(run: Run, provider: Provider, ancestors: number[], parts: LiveRunParts) {
    this.run = run;
    this.ancestors = ancestors;
    this.#provider = provider;
    this.#parts = parts;
    this.#recorder = new Recorder(run, parts.journal, parts.redactor);
    this.#planLoop = new PlanLoop(run, provider.capabilities);
    this.#state = restingState(run.keepOpen, hasEnded(run.status) ? { status: run.status, error: run.error } : null);
  }

  get isStopping(): boolean {
    return this.#state.phase === 'stopping';
  }

  get hasProcess(): boolean {
    return this.#state.process !== 'none';
  }

  get #lineage(): number[] {
    return [this.run.id, ...this.ancestors];
  }

  /** The agent gets these variables, and their secrets are masked, until the run has ended and its process is gone. */
  holdIdentity(variables: Identity): void {
    this.#identity = { variables, unmask: this.#parts.redactor.alsoMask(variables) };
  }

  /** An effect may cause another input; that one waits, so that each sees a settled state. */
  dispatch(input: RunInput): void {
    if (this.#inputs.push(input) > 1) return;
    try {
      for (const next of this.#inputs) {
        const [state, ...effects] = transition(this.#state, next);
        this.#state = state;
        for (const effect of effects) this.#perform(effect);
      }
    } finally {
      this.#inputs.length = 0;
    }
    this.#publish();
  }

  /** While this run only waits for one that it delegated, its slot, lock and clock are on hold. */
  async whileLending<T>(wait: () => Promise<T>): Promise<T> {
    const takeBack = this.#parts.queue.lend(this.run.id);
    this.#lending++;
    this.#setClock();
    try {
      return await wait();
    } finally {
      takeBack();
      this.#lending--;
      this.#setClock();
    }
  }

  #publish(): void {
    const { run } = this;
    const { journal, redactor, topics, retired } = this.#parts;
    const status = statusOf(this.#state);
    const ended = hasEnded(status);
    const resting = isResting(status);
    run.status = status;
    run.keepOpen = this.#state.keepOpen;
    run.error = ended ? redactor.value(this.#state.outcome?.error ?? null) : null;
    run.endedAt = resting ? (run.endedAt ?? Date.now()) : null;
    if (resting || this.isStopping) run.progress.action = resting ? null : 'stopping';
    this.#setClock();
    clearTimeout(this.#idleTimer);
    if (status === 'idle') this.#idleTimer = setTimeout(() => this.dispatch({ type: 'detach' }), IDLE_PROCESS_MS);
    if (ended && !this.hasProcess) {
      this.#identity?.unmask();
      retired(run.id);
    }
    journal.touch(run);
    journal.flush();
    topics.notify(`run:${run.id}`);
  }

  #setClock(): void {
    this.#clock.setRunning(this.#state.phase === 'turn' && this.#state.asking === 0 && this.#lending === 0);
  }

  #perform(effect: RunEffect): void {
    switch (effect.type) {
      case 'announce':
        this.#recorder.record({ type: effect.queued ? 'queued-prompt' : 'prompt', text: effect.text });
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
        void this.#runTurn(effect.text);
        break;
      case 'withdraw-approvals':
        this.#parts.inbox.withdrawAll(this.run.id, 'its turn ended');
        break;
      case 'record-outcome':
        this.#parts.tracker.turnEnded(this.run);
        this.#recordOutcome(effect.outcome, effect.unsent);
        break;
      case 'close-process':
        void this.#closeProcess(effect.gracefully);
        break;
    }
  }

  async #askGrant({ text, needsGrant }: Message): Promise<void> {
    const caller = needsGrant ?? this.run.starter;
    const { access } = this.run.options;
    const request: ApprovalRequest = { kind: 'access', access, ceiling: this.#parts.ceilingOf(caller), prompt: text };
    this.run.progress.action = 'waiting for wider access';
    const decision = await this.#ask(request, undefined, caller);
    if (decision.withdrawn) return;
    if (decision.verdict === 'allow') {
      this.grantedTo.add(caller.id);
      this.dispatch({ type: 'granted' });
      return;
    }
    const why = decision.message ? ` (${decision.message})` : '';
    const message = `Wider access was denied${why}. Start a run with the default sandbox and approvals instead.`;
    this.dispatch({ type: 'stop', outcome: outcomeOfFailure({ kind: 'denied', message }) });
  }

  async #askBudget(): Promise<void> {
    this.run.progress.action = 'paused at its token budget';
    const isPaused = (): boolean => this.#state.phase === 'budget';
    const goesOn = await this.#parts.budgets.topUp(this.#lineage, (request) => this.#ask(request), isPaused);
    if (goesOn) this.dispatch({ type: 'unpause' });
  }

  #pauseIfSpent(): boolean {
    const spent = this.#parts.budgets.exhausted(this.#lineage) !== null;
    if (spent) this.dispatch({ type: 'pause', resumeWith: RESUME_PROMPT });
    return spent;
  }

  /** The budget is checked between a tool's result and the next model call, so that no command or answer is cut. */
  #hear(event: AgentEvent): void {
    this.#recorder.record(event);
    this.#planLoop.hear(event);
    if (event.type !== 'usage') this.#betweenSteps = event.type === 'tool-result';
    if (this.#betweenSteps && this.#state.phase === 'turn') this.#pauseIfSpent();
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
  async #askInTurn(asker: RunProcess, request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Answer> {
    if (asker !== this.#process || this.#state.phase !== 'turn') {
      return { verdict: 'deny', message: 'The turn is over.', withdrawn: true };
    }
    const answer = await this.#ask(request, withdrawn);
    if (request.kind === 'plan' && answer.verdict === 'allow') {
      this.run.options = { ...this.run.options, plan: false };
      this.#parts.journal.touch(this.run);
      this.#parts.journal.flush();
    }
    return answer;
  }

  #enqueue(): void {
    const { run } = this;
    const { queue, providers, journal } = this.#parts;
    const queuedAt = performance.now();
    queue.enqueue({
      runId: run.id,
      target: run.target,
      writes: run.options.access.sandbox === 'read-only' ? [] : [run.cwd, ...run.options.addDirs],
      ancestors: this.ancestors,
      heldBack: () =>
        providers.isPausedFor(run.provider, queuedAt, run.target) ? `${this.#provider.label} is signed out` : null,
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

  async #runTurn(text: string): Promise<void> {
    this.#recorder.tally.beginTurn();
    this.#betweenSteps = false;
    this.run.progress.action = this.#process ? 'thinking' : 'starting';
    this.#timeoutSec = this.run.options.timeoutSec ?? this.#parts.settings.values.timeoutSec;
    this.#clock.reset(this.#timeoutSec);
    this.#process ??= this.#startProcess();
    const runProcess = this.#process;
    const result = await runProcess.runTurn(this.#parts.tracker.turnBegins(this.run), (prompt) =>
      this.#planLoop.runTurn(textMessage(text), { prompt, ask: (request) => this.#askInTurn(runProcess, request) }),
    );
    if (runProcess !== this.#process) return;
    this.#recorder.flush();
    const outcome = result.ok
      ? this.#recorder.tally.judgeFinishedTurn(this.#provider.label)
      : outcomeOfFailure(result.failure);
    this.dispatch({ type: 'turn-ended', outcome });
  }

  #startProcess(): RunProcess {
    const { run } = this;
    const isCurrent = (): boolean => runProcess === this.#process;
    const link: Parameters<LiveRunParts['startProcess']>[2] = {
      lost: (failure) =>
        this.dispatch(
          failure ? { type: 'stop', outcome: outcomeOfFailure(failure), evenIfIdle: true } : { type: 'detach' },
        ),
      context: {
        cwd: run.cwd,
        conversationId: run.conversationId,
        setConversationId: (id) => {
          if (!isCurrent()) return;
          run.conversationId = id;
          this.#parts.journal.touch(run);
        },
        emit: (event) => {
          if (isCurrent()) this.#hear(event);
        },
        ask: (request, withdrawn) => this.#askInTurn(runProcess, request, withdrawn),
        isPlanning: () => run.options.plan,
      },
    };
    const runProcess: RunProcess = this.#parts.startProcess(run, this.#provider, link, this.#identity?.variables);
    return runProcess;
  }

  #recordOutcome({ status, error }: Outcome, unsent: number): void {
    if (status === 'succeeded' || error?.kind === 'signed-out') {
      this.#parts.providers.noteSignIn(this.run.provider, status === 'succeeded', this.run.target);
    }
    if (unsent > 0) {
      const text = `${unsent === 1 ? 'A message above was' : `${unsent} messages above were`} not sent to the agent.`;
      this.#recorder.record({ type: 'notice', level: 'warning', text });
    }
    if (error && this.run.conversationId === null && this.run.progress.turns > 0) {
      const text = 'No conversation began, so the agent does not know the task. Repeat it in your next message.';
      this.#recorder.record({ type: 'notice', level: 'warning', text });
    }
    this.#recorder.record({ type: 'turn-end', status, error: error ?? undefined });
  }

  async #closeProcess(gracefully: boolean): Promise<void> {
    const runProcess = this.#process;
    const graceSec = this.run.options.graceSec ?? this.#parts.settings.values.graceSec;
    await runProcess?.close(gracefully ? graceSec * 1000 : 0).catch((error: unknown) => {
      this.#recorder.record({ type: 'notice', level: 'error', text: `Cleaning up failed: ${messageOf(error)}` });
    });
    if (runProcess !== this.#process) return;
    this.#process = undefined;
    this.dispatch({ type: 'process-gone' });
  }

  #timeOut(): void {
    const message = `The turn was stopped after ${this.#timeoutSec} s of work. Send a message to go on, or raise timeoutSec.`;
    this.dispatch({ type: 'stop', outcome: outcomeOfFailure({ kind: 'timeout', message }) });
  }
}
