import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import { describeDisplaced } from '../../shared/changes.ts';
import type { AgentEvent } from '../../shared/event.ts';
import { messageOf } from '../../shared/failure.ts';
import type { Identity } from '../../shared/identity.ts';
import type { Message } from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import type { ChangeTracker } from '../projects/checkpoints/tracker.ts';
import type { Provider } from '../providers/provider.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import type { Journal } from './journal.ts';
import type { Outbox } from './outbox.ts';
import { PlanLoop } from './plan-loop.ts';
import type { Recorder } from './recorder.ts';
import type { RunProcess, RunProcessPlan } from './run-process.ts';
import type { Outcome, RunInput } from './run-state.ts';
import type { RunScripts } from './scripts/run-scripts.ts';
import { outcomeOfFailure } from './tally.ts';

export const TURN_IS_OVER: Answer = { verdict: 'deny', message: 'The turn is over.', withdrawn: true };

export interface RunAgentParts {
  journal: Journal;
  outbox: Outbox;
  settings: SettingsFile;
  redactor: Redactor;
  tracker: ChangeTracker;
  startProcess(
    run: Run,
    provider: Provider,
    link: Pick<RunProcessPlan, 'context' | 'lost'>,
    identity?: Identity,
  ): RunProcess;
}

/** The run, as its agent reaches it. */
export interface AgentOwner {
  run: Run;
  recorder: Recorder;
  scripts: RunScripts;
  dispatch(input: RunInput): void;
  /** Called after the event is recorded. */
  heard(event: AgentEvent): void;
  ask(request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Answer>;
}

/** A run's agent, through as many processes as it takes. What a replaced process still says is ignored. */
export class RunAgent {
  readonly #owner: AgentOwner;
  readonly #provider: Provider;
  readonly #parts: RunAgentParts;
  readonly #planLoop: PlanLoop;
  #process: RunProcess | undefined;
  #closing = false;
  #identity: { variables: Identity; unmask(): void } | undefined;
  /** The message that the CLI was given, until it is known to have it. */
  #inFlight: string | undefined;
  #refsChecked: Promise<void> = Promise.resolve();

  constructor(owner: AgentOwner, provider: Provider, parts: RunAgentParts) {
    this.#owner = owner;
    this.#provider = provider;
    this.#parts = parts;
    this.#planLoop = new PlanLoop(owner.run, provider.capabilities);
  }

  /** The agent gets these variables, and their secrets are masked, until `dropIdentity`. */
  holdIdentity(variables: Identity): void {
    this.#identity = { variables, unmask: this.#parts.redactor.alsoMask(variables) };
  }

  dropIdentity(): void {
    this.#identity?.unmask();
  }

  /** Starts a process if there is none. Answered by `turn-ended`. */
  async runTurn(message: Message): Promise<void> {
    const { run, recorder, scripts, dispatch } = this.#owner;
    recorder.tally.beginTurn();
    const prepared = scripts.beforeTurn();
    if (prepared && !(await prepared)) return;
    run.progress.action = this.#process ? 'thinking' : 'starting';
    this.#inFlight = undefined;
    this.#process ??= this.#startProcess();
    const runProcess = this.#process;
    const first = await this.#converse(runProcess, message, this.#parts.tracker.turnBegins(run));
    const outcome = first && (await scripts.afterTurn(first, (next) => this.#converse(runProcess, next)));
    // A check runs the agent's files, and so can move a branch too.
    if (outcome && run.check?.turn === run.progress.turns) await this.#checkRefs();
    if (outcome && runProcess === this.#process) dispatch({ type: 'turn-ended', outcome });
  }

  /** One message and its answer. `null` if the process was replaced meanwhile. */
  async #converse(runProcess: RunProcess, message: Message, ready = Promise.resolve()): Promise<Outcome | null> {
    const { run, recorder } = this.#owner;
    const result = await runProcess.runTurn(ready, (prompt) => {
      if (runProcess === this.#process && !this.#closing) this.#inFlight = message.id;
      if (run.conversationId !== null) this.#noteDelivery();
      return this.#planLoop.runTurn(message, { prompt, ask: (request) => this.#ask(runProcess, request) });
    });
    if (runProcess !== this.#process) return null;
    if (result.ok) this.#noteDelivery();
    await this.#checkRefs();
    if (runProcess !== this.#process) return null;
    recorder.flush();
    return result.ok ? recorder.tally.judgeFinishedTurn(this.#provider.label) : outcomeOfFailure(result.failure);
  }

  /** Answered by `process-gone`. */
  async close(gracefully: boolean): Promise<void> {
    const { run, recorder, scripts, dispatch } = this.#owner;
    const runProcess = this.#process;
    const scriptsEnded = scripts.stop();
    const graceSec = run.options.graceSec ?? this.#parts.settings.values.graceSec;
    this.#closing = true;
    await runProcess?.close(gracefully ? graceSec * 1000 : 0).catch((error: unknown) => {
      recorder.record({ type: 'notice', level: 'error', text: `Cleaning up failed: ${messageOf(error)}` });
    });
    await scriptsEnded;
    await this.#checkRefs();
    if (runProcess !== this.#process) return;
    this.#process = undefined;
    this.#closing = false;
    dispatch({ type: 'process-gone' });
  }

  /** Whether the process has taken up the run's new level. */
  async followAccess(): Promise<boolean> {
    await this.#parts.tracker.watchRefs(this.#owner.run);
    return (await this.#process?.followAccess()) ?? true;
  }

  /** Before the turn's outcome is recorded, so that its caller is warned. */
  #checkRefs(): Promise<void> {
    const { run, recorder } = this.#owner;
    const warn = (text: string): void => recorder.record({ type: 'notice', level: 'warning', text });
    this.#refsChecked = this.#refsChecked
      .then(() => this.#parts.tracker.takeDisplaced(run))
      .then((displaced) => {
        if (displaced.length > 0) run.displacedRefs = [...(run.displacedRefs ?? []), ...displaced];
        for (const each of displaced) {
          const remedy = each.kept ? "A person can restore it from the run's pane." : 'Git no longer has that commit.';
          warn(`${describeDisplaced(each)} during this turn. ${remedy}`);
        }
      })
      .catch((error: unknown) => warn(`Belay could not check the other branches after this turn: ${messageOf(error)}`));
    return this.#refsChecked;
  }

  /** A message is delivered once it has gone into a conversation, or the agent has begun to work on it. */
  #noteDelivery(): void {
    if (this.#inFlight === undefined) return;
    this.#parts.outbox.remove(this.#owner.run, this.#inFlight);
    this.#inFlight = undefined;
    this.#parts.journal.flush();
  }

  #hear(event: AgentEvent): void {
    if (event.type !== 'notice' && event.type !== 'unknown' && event.type !== 'usage') this.#noteDelivery();
    this.#owner.recorder.record(event);
    this.#planLoop.hear(event);
    this.#owner.heard(event);
  }

  async #ask(asker: RunProcess, request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Answer> {
    if (asker !== this.#process) return TURN_IS_OVER;
    const { run, ask } = this.#owner;
    const answer = await ask(request, withdrawn);
    if (request.kind === 'plan' && answer.verdict === 'allow') {
      run.options = { ...run.options, plan: false };
      this.#parts.journal.touch(run);
      this.#parts.journal.flush();
    }
    return answer;
  }

  #startProcess(): RunProcess {
    const { run, dispatch } = this.#owner;
    const isCurrent = (): boolean => runProcess === this.#process;
    const link: Parameters<RunAgentParts['startProcess']>[2] = {
      lost: (failure) =>
        dispatch(failure ? { type: 'stop', outcome: outcomeOfFailure(failure), evenIfIdle: true } : { type: 'detach' }),
      context: {
        cwd: run.cwd,
        conversationId: run.conversationId,
        setConversationId: (id) => {
          if (!isCurrent()) return;
          run.conversationId = id;
          this.#parts.journal.touch(run);
          this.#noteDelivery();
        },
        emit: (event) => {
          if (isCurrent()) this.#hear(event);
        },
        ask: (request, withdrawn) => this.#ask(runProcess, request, withdrawn),
        isPlanning: () => run.options.plan,
      },
    };
    const runProcess: RunProcess = this.#parts.startProcess(run, this.#provider, link, this.#identity?.variables);
    return runProcess;
  }
}
