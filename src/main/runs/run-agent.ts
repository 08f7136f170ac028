import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import { describeDisplaced } from '../../shared/changes.ts';
import type { ForkPoint } from '../../shared/conversation.ts';
import type { AgentEvent } from '../../shared/event.ts';
import { type Failure, messageOf } from '../../shared/failure.ts';
import type { Identity } from '../../shared/identity.ts';
import { commandOf, infoOf, type Message } from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import type { ChangeTracker } from '../projects/checkpoints/tracker.ts';
import type { UndoNews } from '../projects/undo/news.ts';
import type { AgentState, Choices, Provider } from '../providers/provider.ts';
import type { ProviderService } from '../providers/service.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { RunStore } from '../storage/run-store.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import { agentImage, withTextFilesInline } from './attachments.ts';
import type { Journal } from './journal.ts';
import { withSummary } from './known-turns.ts';
import type { Outbox } from './outbox.ts';
import { PlanLoop } from './plan-loop.ts';
import type { Recorder } from './recorder.ts';
import type { RunProcess, RunProcessPlan } from './run-process.ts';
import type { Outcome, RunInput } from './run-state.ts';
import type { RunScripts } from './scripts/run-scripts.ts';
import type { Spares } from './spares/spares.ts';
import { outcomeOfFailure } from './tally.ts';

export const TURN_IS_OVER: Answer = { verdict: 'deny', message: 'The turn is over.', withdrawn: true };

const RESTART_GRACE_MS = 2000;

export interface RunAgentParts {
  journal: Journal;
  outbox: Outbox;
  store: RunStore;
  providers: Pick<ProviderService, 'noteCommands'>;
  settings: SettingsFile;
  redactor: Redactor;
  tracker: ChangeTracker;
  undoNews: UndoNews;
  spares: Spares;
  startProcess(
    run: Run,
    provider: Provider,
    link: Pick<RunProcessPlan, 'context' | 'lost' | 'spares'>,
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
  /** What the process works with. */
  #choices: Choices = { plan: false };
  #mark: string | undefined;
  /** Messages for this turn that came before its process. */
  #earlySteering: Message[] = [];
  #identity: { variables: Identity; unmask(): void } | undefined;
  /** The message that the CLI was given, until it is known to have it. */
  #inFlight: { id: string; delivered(): void } | undefined;
  #carriesSummary = false;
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
    this.#mark = undefined;
    this.#earlySteering = [];
    const prepared = scripts.beforeTurn();
    if (prepared && !(await prepared)) return;
    if (this.#process && this.#hasNewChoices() && !(await this.#takeUpChoices(this.#process))) return;
    run.progress.action = this.#process ? 'thinking' : 'starting';
    this.#inFlight = undefined;
    this.#process ??= this.#startProcess();
    const runProcess = this.#process;
    for (const early of this.#earlySteering.splice(0)) this.steer(early);
    const first = await this.#converse(runProcess, message, this.#isPlain(message), (due) => this.#readyFiles(due));
    const outcome = first && (await scripts.afterTurn(first, (next) => this.#converse(runProcess, next)));
    // A check runs the agent's files, and so can move a branch too.
    if (outcome && run.check?.turn === run.progress.turns) await this.#checkRefs();
    const isUntouched = outcome?.status === 'succeeded' && runProcess.wroteNothing && !run.options.check;
    if (isUntouched && runProcess === this.#process) await this.#parts.tracker.noteUntouched(run);
    if (outcome && runProcess === this.#process) dispatch({ type: 'turn-ended', outcome });
  }

  /** One message and its answer. `null` if the process was replaced meanwhile. */
  async #converse(
    runProcess: RunProcess,
    message: Message,
    isPlain = false,
    ready = async (_due: Promise<void>): Promise<void> => {},
  ): Promise<Outcome | null> {
    const { run, recorder } = this.#owner;
    const result = await runProcess.runTurn(
      ready,
      async (prompt) => {
        const needsSummary = run.pendingStart === 'summary' && !commandOf(message);
        const whole = needsSummary ? await withSummary(message, this.#parts.store, run, recorder) : message;
        this.#carriesSummary = needsSummary;
        const { message: withNews, delivered } = this.#parts.undoNews.addTo(run.id, whole);
        if (runProcess === this.#process && !this.#closing) this.#inFlight = { id: message.id, delivered };
        if (run.conversationId !== null) this.#noteDelivery();
        return this.#planLoop.runTurn(withTextFilesInline(withNews), {
          prompt,
          ask: (request) => this.#ask(runProcess, request),
        });
      },
      isPlain,
    );
    if (runProcess !== this.#process) return null;
    if (result.ok) this.#noteDelivery();
    else this.#giveUpFork(result.failure);
    if (!result.ok || !runProcess.wroteNothing) await this.#checkRefs();
    if (runProcess !== this.#process) return null;
    recorder.flush();
    return result.ok
      ? recorder.tally.judgeFinishedTurn(this.#provider.label, commandOf(message) !== undefined)
      : outcomeOfFailure(result.failure);
  }

  /** Answered by `steered`, or by `interrupt` where the message needs a turn of its own. */
  steer(message: Message): void {
    const { dispatch } = this.#owner;
    if (!this.#process) this.#earlySteering.push(message);
    this.#process?.whenPrompted((session) => {
      if (!this.#owner.run.messages.some(({ id, state }) => id === message.id && state === 'queued')) return;
      if (session.steer && !commandOf(message) && !this.#hasNewChoices()) {
        session.steer(withTextFilesInline(message), () => dispatch({ type: 'steered', id: message.id }));
      } else {
        const outcome = outcomeOfFailure({ kind: 'stopped', message: 'Interrupted for a new message.' });
        dispatch({ type: 'interrupt', outcome });
      }
    });
  }

  async interrupt(): Promise<void> {
    const { run, dispatch } = this.#owner;
    const turn = run.progress.turns;
    run.progress.action = 'stopping';
    if (!(await this.#process?.endTurn()) && turn === run.progress.turns) dispatch({ type: 'abandon-turn' });
  }

  async stopCommand(id: string): Promise<void> {
    await this.#process?.stopCommand(id);
  }

  /** Where the turn that has just ended left the CLI's conversation, if the CLI can fork from there. */
  takeForkPoint(): ForkPoint | undefined {
    const [mark, { conversationId }] = [this.#mark, this.#owner.run];
    this.#mark = undefined;
    return mark === undefined || conversationId === null ? undefined : { conversationId, mark };
  }

  /** Ends the process, and then dispatches `process-gone` to the run's state machine. */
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
    this.#forgetProcess();
    this.#closing = false;
    dispatch({ type: 'process-gone' });
  }

  /** Whether the idle process could be ended with nothing lost. */
  async canLetGo(): Promise<boolean> {
    const { conversationId, pendingStart } = this.#owner.run;
    return conversationId !== null && !pendingStart && (await this.#process?.canLetGo()) === true;
  }

  /** Whether the process has taken up the run's new level. */
  async followAccess(): Promise<boolean> {
    await this.#parts.tracker.watchRefs(this.#owner.run);
    return (await this.#process?.followAccess()) ?? true;
  }

  /** Whether the turn has only the model's own tools to change files with. A slash command can run a script. */
  #isPlain(message: Message): boolean {
    const { pendingFiles, target, options } = this.#owner.run;
    const hasOtherWriters = pendingFiles || options.check || options.slashCommands || commandOf(message);
    // An approved plan goes on in the same turn, at another level.
    return !hasOtherWriters && !options.plan && !target && options.access.sandbox !== 'read-only';
  }

  /** A fork's files come before the turn's checkpoint, so that undoing the turn leaves them. */
  async #readyFiles(due: Promise<void>): Promise<void> {
    const { run } = this.#owner;
    if (run.pendingFiles && run.forkedFrom) {
      await this.#parts.tracker.copyFilesOf(run.forkedFrom, run);
      run.pendingFiles = undefined;
      if (this.#closing || !this.#process) return;
    }
    await due;
    await this.#parts.tracker.turnBegins(run);
  }

  /** The CLI may have deleted that conversation since, and the run must not fail on it for ever. */
  #giveUpFork({ kind }: Failure): void {
    const { run, recorder } = this.#owner;
    if (typeof run.pendingStart !== 'object' || !['conversation', 'protocol', 'crash', 'other'].includes(kind)) return;
    // Belay has no events of an outside conversation to make a summary from.
    if (run.pendingStart.conversationId === run.forkedConversationId) return;
    run.pendingStart = 'summary';
    const text = `${this.#provider.label} could not fork the conversation. Send the message again to go on from a summary.`;
    recorder.record({ type: 'notice', level: 'warning', text });
  }

  #hasNewChoices(): boolean {
    return (['model', 'effort', 'plan'] as const).some((name) => this.#choices[name] !== this.#owner.run.options[name]);
  }

  /** Ends a process that cannot follow. `false` if the run was stopped meanwhile. */
  async #takeUpChoices(runProcess: RunProcess): Promise<boolean> {
    const { run, recorder } = this.#owner;
    const choices = run.options;
    const follows = await runProcess.followChoices(choices);
    if (!follows && run.background?.length) {
      const text = `${this.#provider.label} was restarted for this change, which ended its background commands.`;
      recorder.record({ type: 'notice', level: 'warning', text });
    }
    if (!follows) await runProcess.close(RESTART_GRACE_MS).catch(() => {});
    if (this.#closing || runProcess !== this.#process) return false;
    if (follows) this.#choices = choices;
    else this.#forgetProcess();
    return true;
  }

  #forgetProcess(): void {
    this.#process = undefined;
    this.#owner.run.background = undefined;
  }

  #noteState({ context, background, commands, mark }: AgentState): void {
    const { run } = this.#owner;
    const { redactor, providers, journal } = this.#parts;
    if (commands) providers.noteCommands(run, commands);
    this.#mark = mark ?? this.#mark;
    // After a rewind the old process may still speak of the conversation that was left.
    if (context && !this.#closing)
      run.context = { ...context, maxTokens: context.maxTokens ?? run.context?.maxTokens ?? null };
    if (background) run.background = redactor.value(background);
    if (context || background) journal.touch(run);
  }

  /** An image is stored apart from the record, which is read in pages. */
  #withImageStored(event: AgentEvent): AgentEvent {
    if (event.type !== 'image') return event;
    const image = agentImage(event.base64 ?? '');
    if (image) this.#parts.outbox.keepImage(this.#owner.run, image);
    return { type: 'image', agentId: event.agentId, image: image ? infoOf(image) : undefined };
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
    const { run } = this.#owner;
    this.#parts.outbox.remove(run, this.#inFlight.id);
    this.#inFlight.delivered();
    this.#inFlight = undefined;
    if (this.#carriesSummary) run.pendingStart = undefined;
    // The model may think for minutes before its first word.
    if (run.progress.action === 'starting') run.progress.action = 'thinking';
    this.#parts.journal.touch(run);
    this.#parts.journal.flush();
  }

  #hear(event: AgentEvent): void {
    if (event.type !== 'notice' && event.type !== 'unknown' && event.type !== 'usage') this.#noteDelivery();
    this.#owner.recorder.record(this.#withImageStored(event));
    this.#planLoop.hear(event);
    this.#owner.heard(event);
  }

  async #ask(asker: RunProcess, request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Answer> {
    if (asker !== this.#process) return TURN_IS_OVER;
    const { run, ask } = this.#owner;
    const answer = await ask(request, withdrawn);
    if (request.kind === 'plan' && answer.verdict === 'allow') {
      run.options = { ...run.options, plan: false };
      this.#choices = { ...this.#choices, plan: false };
      this.#parts.journal.touch(run);
      this.#parts.journal.flush();
    }
    return answer;
  }

  #startProcess(): RunProcess {
    const { run, dispatch } = this.#owner;
    this.#choices = run.options;
    const isCurrent = (): boolean => runProcess === this.#process;
    const link: Parameters<RunAgentParts['startProcess']>[2] = {
      spares: this.#parts.spares,
      lost: (failure) =>
        dispatch(failure ? { type: 'stop', outcome: outcomeOfFailure(failure), evenIfIdle: true } : { type: 'detach' }),
      context: {
        cwd: run.cwd,
        conversationId: run.conversationId,
        forkFrom: typeof run.pendingStart === 'object' ? run.pendingStart : undefined,
        report: (state) => {
          if (isCurrent()) this.#noteState(state);
        },
        setConversationId: (id) => {
          if (!isCurrent()) return;
          run.conversationId = id;
          if (run.pendingStart !== 'summary') run.pendingStart = undefined;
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
