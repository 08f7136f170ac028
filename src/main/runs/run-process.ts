import { setImmediate as nextTick } from 'node:timers/promises';
import { type Access, isSandboxed } from '../../shared/access.ts';
import type { AgentEvent, ToolKind } from '../../shared/event.ts';
import { type Failure, FailureError, toFailure } from '../../shared/failure.ts';
import type { Message } from '../../shared/message.ts';
import { isLeaseName, onMachine } from '../../shared/target.ts';
import { oneLine } from '../../shared/text.ts';
import { type BoundaryPlan, describeBoundary } from '../approvals/confinement/boundary.ts';
import { Confinement } from '../approvals/confinement/confinement.ts';
import { splitPath } from '../approvals/confinement/project-path.ts';
import { withDeadline } from '../deadline.ts';
import type { MachineScope } from '../machines/machine.ts';
import type { AgentProcess, ProcessExit } from '../machines/process/cli.ts';
import { bindCli, type InstalledCli } from '../providers/installed-cli.ts';
import type { Choices, Provider, Session, SessionContext, TurnResult, WriteTiming } from '../providers/provider.ts';
import { placeOfWish, type Spares, type Taken, type Wish } from './spares/spares.ts';
import { WriteHold } from './write-hold.ts';

const OPEN_MINUTES = 2;
/** In a sandbox of Paperclip's, each exchange with the CLI is a round of remote commands. */
const LEASED_OPEN_MINUTES = 10;
// With the two seconds between SIGTERM and SIGKILL, these keep Stop under five.
const INTERRUPT_MS = 1000;
/** An interrupt that keeps the process is worth a longer wait. */
const END_TURN_MS = 5000;
const HURRIED_EXIT_MS = 500;
/** How long an adapter gets, after its process has died, to name a better cause than the exit status. */
const LAST_WORD_MS = 100;
/** Past this, a session is taken to write at any time. */
const WRITE_TIMING_MS = 5000;
const MAX_NOISE_LINES = 5;

interface Prepared
  extends Pick<SessionContext, 'instructions' | 'trusted' | 'options'>,
    Pick<BoundaryPlan, 'projectFolder' | 'hosts'> {
  installed: InstalledCli;
}

/** What a session is opened with, in whichever scope. */
interface Start {
  prepared: Pick<SessionContext, 'instructions' | 'trusted' | 'options' | 'projectPath'>;
  boundary: Omit<BoundaryPlan, 'scope'>;
  wish: Wish;
}

type Opening = Taken & Pick<SessionContext, 'isSpare'>;

export interface RunProcessPlan {
  provider: Provider;
  spares?: Spares;
  runId: number;
  target?: string;
  access(): Access;
  /** Read when the process starts, since settings and files may have changed while the run was queued. */
  prepare(): Promise<Prepared>;
  context: Pick<
    SessionContext,
    'cwd' | 'conversationId' | 'forkFrom' | 'report' | 'setConversationId' | 'emit' | 'ask' | 'isPlanning'
  >;
  /** The process died or broke its protocol. `failure` is `null` for a clean exit between turns. */
  lost(failure: Failure | null): void;
}

type Prompt = (message: Message) => Promise<TurnResult>;

/** One life of a run's process, from its start until its whole tree is gone. */
export class RunProcess {
  readonly #plan: RunProcessPlan;
  readonly #processes = new Set<AgentProcess>();
  readonly #opened: Promise<Prompt>;
  readonly #hurry = Promise.withResolvers<void>();
  readonly #interrupted = Promise.withResolvers<void>();
  #scope: MachineScope | undefined;
  #confinement: Confinement | undefined;
  #session: Session | undefined;
  #turn: Promise<TurnResult> | undefined;
  #cliName: string;
  #crash: Failure | undefined;
  #closed: Promise<void> | undefined;
  #noiseLines = 0;
  /** Whether the session is working on a prompt. */
  #isPrompted = false;
  #isCutShort = false;
  /** Whether its `PATH` depends on the level at which it started. */
  #hasProjectOnPath = false;
  #whenPrompted: ((session: Session) => void)[] = [];
  /** That of the latest turn. */
  #hold = new WriteHold(async () => {});
  readonly #toolsUsed = new Set<ToolKind>();
  #hasBackground = false;
  #mayHaveStrays = false;
  /** Set while a session opens on a spare or by a shortcut. If that fails, the run hears nothing of it. */
  #heldBack: AgentEvent[] | undefined;

  constructor(plan: RunProcessPlan) {
    this.#plan = plan;
    this.#cliName = plan.provider.label;
    const minutes = plan.target && isLeaseName(plan.target) ? LEASED_OPEN_MINUTES : OPEN_MINUTES;
    this.#opened = withDeadline(this.#open(), minutes * 60_000, () => {
      throw new FailureError('other', `${this.#cliName} did not get ready in ${minutes} minutes. Run "belay doctor".`);
    });
  }

  /** Whether nothing of this process can have changed a file in the latest turn. */
  get wroteNothing(): boolean {
    return !this.#hold.mayHaveWritten;
  }

  /**
   * Calls `converse` once the session is open and `ready` has resolved. Never rejects. If the turn `isPlain`, with only
   * the model's tools to write with, and the session can hold those back, then only they wait for `ready`.
   */
  runTurn(
    ready: (due: Promise<void>) => Promise<void>,
    converse: (prompt: Prompt) => Promise<TurnResult>,
    isPlain = false,
  ): Promise<TurnResult> {
    this.#isCutShort = false;
    const hold = new WriteHold(ready);
    this.#hold = hold;
    const mayPrompt = isPlain ? this.#beginPlainTurn(hold) : hold.begin('any-time');
    const turn = Promise.all([this.#opened, mayPrompt])
      .then(([prompt]) => {
        return converse(async (message) => {
          if (this.#closed) throw new FailureError('stopped', 'Stopped before the prompt was sent.');
          return prompt(message);
        });
      })
      // The host's account of a crash names the version, the machine and the remedy, and an adapter's does not.
      .then((result) =>
        !result.ok && result.failure.kind === 'crash' && this.#crash ? { ...result, failure: this.#crash } : result,
      )
      .catch(async (error: unknown): Promise<TurnResult> => {
        if (error instanceof FailureError && error.kind !== 'crash') return { ok: false, failure: toFailure(error) };
        // "The connection closed" says less than the exit that caused it.
        const exits = [...this.#processes].map(({ exited }) => exited);
        if (exits.length > 0) await withDeadline<unknown>(Promise.race(exits), HURRIED_EXIT_MS, () => undefined);
        return { ok: false, failure: this.#crash ?? toFailure(error) };
      })
      .finally(() => {
        this.#turn = undefined;
        hold.end();
        this.#mayHaveStrays ||= hold.mayHaveWritten;
        this.#whenPrompted = [];
      });
    this.#turn = turn;
    return turn;
  }

  /** Acts now or, while the process starts or a plan waits, with this turn's next prompt. */
  whenPrompted(act: (session: Session) => void): void {
    if (this.#isPrompted && this.#session) act(this.#session);
    else this.#whenPrompted.push(act);
  }

  /** Whether the turn has ended with the process still usable. Otherwise the process must be ended. */
  async endTurn(): Promise<boolean> {
    const [turn, session] = [this.#turn, this.#session];
    this.#isCutShort = true;
    if (!turn || !session || (this.#isPrompted && !session.endTurn)) return false;
    const ended = Promise.all([this.#isPrompted && session.endTurn?.(), turn]).then(
      () => true,
      () => false,
    );
    return withDeadline(ended, END_TURN_MS, () => false);
  }

  async stopCommand(id: string): Promise<void> {
    await this.#session?.stopCommand?.(id);
  }

  /** Whether the process takes up these choices. Otherwise it must be ended. */
  async followChoices(choices: Choices): Promise<boolean> {
    const changed = this.#session?.changeChoices?.(choices).then(
      () => true,
      () => false,
    );
    return changed ? withDeadline(changed, END_TURN_MS, () => false) : false;
  }

  /** Whether the process follows the run's new level from its next command on. Otherwise it must be ended. */
  async followAccess(): Promise<boolean> {
    if (this.#hasProjectOnPath) return false;
    try {
      await this.#confinement?.watch();
      const from = await this.#session?.changeAccess?.();
      return from === 'next-command' || (from === 'next-turn' && !this.#turn);
    } catch {
      return false;
    }
  }

  /** Whether to end it between turns would lose nothing. An MCP server that was used may hold state, such as a browser. */
  async canLetGo(): Promise<boolean> {
    const mayHideCommands =
      this.#toolsUsed.has('run') && !this.#plan.provider.capabilities.features?.includes('background');
    if (mayHideCommands || this.#toolsUsed.has('tool') || !this.#session?.resumesWhole?.()) return false;
    return this.#isStill();
  }

  /** Resolves when the tree is gone. A second call without grace cuts the first one's short. */
  close(graceMs: number): Promise<void> {
    this.#hold.end();
    if (graceMs === 0) this.#hurry.resolve();
    this.#closed ??= this.#shutDown(graceMs);
    return this.#closed;
  }

  async #open(): Promise<Prompt> {
    const { provider, spares, runId, context, access } = this.#plan;
    const { installed, projectFolder, hosts, ...prepared } = await this.#plan.prepare();
    const folders: BoundaryPlan['folders'] = [context.cwd, ...prepared.options.addDirs];
    const path = await splitPath(installed.machine, installed.env.PATH ?? '', [...folders, projectFolder]);
    this.#hasProjectOnPath = provider.sandbox !== undefined && path.inProject.length > 0;
    const projectPath = this.#hasProjectOnPath && isSandboxed(access()) ? path.inProject : [];
    const env = projectPath.length > 0 ? { ...installed.env, PATH: path.others } : installed.env;
    const { machine } = installed;
    this.#cliName = [provider.label, installed.version].join(' ').trim() + onMachine(machine);
    const isNew = context.conversationId === null && !context.forkFrom;
    const { options, trusted } = prepared;
    const start: Start = {
      prepared: { ...prepared, projectPath },
      boundary: { machine, folders, projectPath, projectFolder, env: installed.env, hosts },
      wish: { provider, installed: { ...installed, env }, cwd: context.cwd, options, trusted, isNew },
    };
    const spare = await spares?.take(start.wish, runId);
    const shortcut = spare ? undefined : provider.shortcut?.(placeOfWish(start.wish));
    const quick = spare ? { ...spare, isSpare: true } : shortcut && { scope: machine.openScope(runId), open: shortcut };
    return (
      (quick && (await this.#tryOpening(quick, start))) ?? this.#openIn({ scope: machine.openScope(runId) }, start)
    );
  }

  /** `undefined` if that way would not do, and its processes have been ended. */
  async #tryOpening(way: Opening, start: Start): Promise<Prompt | undefined> {
    const heldBack: AgentEvent[] = [];
    this.#heldBack = heldBack;
    const prompt = await this.#openIn(way, start).catch(() => undefined);
    this.#heldBack = undefined;
    if (prompt) {
      for (const event of heldBack) this.#plan.context.emit(event);
      return prompt;
    }
    this.#processes.clear();
    this.#confinement?.close();
    await way.scope.kill();
    return undefined;
  }

  async #openIn({ scope, open, isSpare }: Opening, { prepared, boundary, wish }: Start): Promise<Prompt> {
    const { provider, spares, runId, context, access } = this.#plan;
    if (this.#closed) {
      await scope.kill();
      throw new FailureError('stopped', 'It was stopped before its process could start.');
    }
    this.#scope = scope;
    void scope.lost.then((failure) => this.#disconnected(failure));
    const cli = bindCli(wish.installed, scope, context.cwd, {
      runId,
      started: (agent) => this.#watch(agent),
      broken: (problem) => {
        const message = `${this.#cliName} ${problem}. Send a message to resume; if it recurs, update the CLI and Belay.`;
        if (!this.#closed) this.#plan.lost({ kind: 'protocol', message });
      },
      noise: (line) => {
        if (++this.#noiseLines > MAX_NOISE_LINES) return;
        const text = `${provider.label} printed something outside its protocol: ${oneLine(line, 300)}`;
        context.emit({ type: 'notice', level: 'warning', text });
      },
    });
    const confinement = new Confinement({
      ...boundary,
      scope,
      access,
      ask: context.ask,
      warn: (text) => context.emit({ type: 'notice', level: 'warning', text }),
      breached: (message) => {
        context.emit({ type: 'notice', level: 'warning', text: message });
        this.#plan.lost({ kind: 'other', message });
      },
    });
    this.#confinement = confinement;
    const sessionContext: SessionContext = {
      ...context,
      ...prepared,
      cli,
      isSpare,
      access,
      boundary: (level) => confinement.boundary(level),
      sandbox: (shell) => confinement.sandbox(shell),
      emit: (event) => {
        if (event.type === 'tool-call') {
          this.#hold.noteTool();
          this.#toolsUsed.add(event.kind);
        }
        if (this.#heldBack) this.#heldBack.push(event);
        else context.emit(event);
        // A machine that is out of reach is reported through its scope.
        if (event.type === 'tool-result') confinement.inspect().catch(() => {});
      },
      report: (state) => {
        if (state.background) this.#hasBackground = state.background.length > 0;
        context.report(state);
      },
      untilToolsMayRun: () => this.#hold.admitTool(),
      ask: async (asked, withdrawn) => {
        await this.#hold.admitTool();
        const request = prepared.projectPath?.length ? await confinement.explain(asked) : asked;
        const answer = await confinement.guard(request, await context.ask(request, withdrawn));
        // An agent that heard of a card withdrawn by Stop before the interrupt would take it for a denial, and go on.
        if (this.#closed) await this.#interrupted.promise;
        return answer;
      },
      writeScratchFile: (name, content) => scope.writeScratchFile(name, content),
    };
    const session = await (open ? open(sessionContext) : provider.open(sessionContext));
    if (this.#closed) session.close?.();
    else this.#session = session;
    spares?.replenish(wish, (next) => ({
      ...sessionContext,
      isSpare: true,
      emit() {},
      boundary: (level = prepared.options.access) => describeBoundary({ ...boundary, scope: next }, level),
      writeScratchFile: next.writeScratchFile,
    }));
    return (message) => confinement.duringTurn(() => this.#prompt(session, message), this.#hold);
  }

  async #beginPlainTurn(hold: WriteHold): Promise<void> {
    await this.#opened;
    const mayPrompt = hold.begin(await this.#writeTiming());
    this.#confinement?.lookAhead(hold);
    return mayPrompt;
  }

  async #writeTiming(): Promise<WriteTiming> {
    const timing = this.#session?.writeTiming?.();
    if (!timing) return 'any-time';
    const known = Promise.all([timing, this.#isStill()]).then(
      ([own, isStill]): WriteTiming => (isStill ? own : 'any-time'),
      (): WriteTiming => 'any-time',
    );
    return withDeadline(known, WRITE_TIMING_MS, () => 'any-time');
  }

  /** Whether nothing that an earlier turn began is still running. */
  async #isStill(): Promise<boolean> {
    if (this.#hasBackground) return false;
    if (!this.#mayHaveStrays) return true;
    const hold = this.#hold;
    const hasStrays = (await this.#scope?.hasStrays?.().catch(() => true)) ?? true;
    // A turn that has begun or ended during the look may have left more.
    if (hold === this.#hold && !this.#isPrompted) this.#mayHaveStrays = hasStrays;
    return !hasStrays;
  }

  async #prompt(session: Session, message: Message): Promise<TurnResult> {
    if (this.#isCutShort) return { ok: false, failure: { kind: 'stopped', message: 'The turn was stopped.' } };
    const result = session.runTurn(message);
    this.#isPrompted = true;
    for (const act of this.#whenPrompted.splice(0)) act(session);
    return result.finally(() => {
      this.#isPrompted = false;
    });
  }

  /** An idle run has lost nothing, and takes up its conversation again with the next message. */
  #disconnected(failure: Failure): void {
    if (this.#closed) return;
    this.#crash = failure;
    if (!this.#turn) this.#plan.context.emit({ type: 'notice', level: 'warning', text: failure.message });
    this.#plan.lost(this.#turn ? failure : null);
  }

  #watch(agent: AgentProcess): void {
    this.#processes.add(agent);
    void agent.exited.then(async (exit) => {
      if (!this.#processes.delete(agent) || this.#closed || this.#heldBack) return;
      // A lost connection ends the process too, and is the better account of why.
      const crash = this.#crash?.kind === 'network' ? this.#crash : describeExit(this.#cliName, exit);
      this.#crash = crash;
      const turn = this.#turn;
      if (turn)
        await withDeadline<unknown>(
          turn.then(() => nextTick()),
          LAST_WORD_MS,
          () => undefined,
        );
      if (!this.#closed) this.#plan.lost(exit.code === 0 && !this.#turn ? null : crash);
    });
  }

  async #shutDown(graceMs: number): Promise<void> {
    const scope = this.#scope;
    const patiently = (work: Promise<unknown>, ms: number): Promise<unknown> =>
      withDeadline(work, ms, () => undefined).catch(() => {});
    // Lets the turn's result reach its caller before the clean-up begins.
    await nextTick();
    try {
      await scope?.takeStock();
      if (this.#turn && this.#session && !this.#crash) {
        const interrupt = this.#session.interrupt();
        this.#interrupted.resolve();
        await patiently(Promise.all([interrupt, this.#turn]), INTERRUPT_MS);
      }
      this.#session?.close?.();
      this.#confinement?.close();
      for (const agent of this.#processes) agent.stdin.end();
      const exited = Promise.all([...this.#processes].map((agent) => agent.exited));
      await patiently(Promise.race([exited, this.#hurry.promise]), graceMs);
      await patiently(exited, HURRIED_EXIT_MS);
    } finally {
      this.#interrupted.resolve();
      await scope?.kill();
      await this.#confinement?.inspect().catch(() => {});
    }
  }
}

function describeExit(cliName: string, { code, signal, stderr }: ProcessExit): Failure {
  const how = signal ? `was killed by ${signal}` : code === null ? 'could not start' : `exited with code ${code}`;
  const lastWords = stderr ? ` Its last output:\n${stderr}\n` : ' ';
  return {
    kind: 'crash',
    message: `${cliName} ${how}.${lastWords}Send a message to try again, or run "belay doctor".`,
  };
}
