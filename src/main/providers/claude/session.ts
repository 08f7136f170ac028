import { randomUUID } from 'node:crypto';
import { isSandboxed } from '../../../shared/access.ts';
import { type Failure, FailureError, messageOf } from '../../../shared/failure.ts';
import { commandOf, type Message as RunMessage } from '../../../shared/message.ts';
import type { RunOptions } from '../../../shared/run.ts';
import type { Choices, Session, SessionContext, TurnResult, WriteTiming } from '../provider.ts';
import { Approvals, HOOKS, refusal } from './approvals.ts';
import { Commands } from './commands.ts';
import { Connection, type Listener } from './connection.ts';
import { checkResumable } from './conversation.ts';
import { type Clues, resultFailure, STOPPED, signedOut } from './failures.ts';
import { hasOtherHooks } from './hooks.ts';
import { prepareLaunch, workingMode } from './launch.ts';
import { OlderMessages, readEarlierUsage } from './older-messages.ts';
import { type CliRequest, type Message, Ready } from './protocol.ts';
import { Sandbox } from './sandbox.ts';
import { Translator } from './translator.ts';

const PAYS_EXTRA = 'Your Claude subscription has reached its limit, so this turn was billed as extra usage.';
const BEGAN_ANEW = 'Claude Code has begun a new conversation. The earlier one stays in History.';

export async function openSession(context: SessionContext): Promise<Session> {
  const { cli, conversationId, options } = context;
  if (conversationId) await checkResumable(cli, conversationId, context.cwd);
  const { args, env } = await prepareLaunch(context);
  const connection = new Connection(cli, args, env);
  // The CLI refuses if the project has a setting that only a start in its folder applies.
  if (context.isSpare) await connection.request('claim_session', { cwd: context.cwd });
  const ready = Ready.parse(await connection.request('initialize', { hooks: HOOKS }));
  if (!ready.hooks_applied) {
    const message = "Claude Code did not accept Belay's check of tool calls, so no access level holds. Update it.";
    throw new FailureError('unsupported', message);
  }
  checkChoices(options, ready);
  connection.older = new OlderMessages(await readEarlierUsage(context, connection));
  const sandbox = new Sandbox(context, connection, ready.sandbox_enabled === true);
  const session = new ClaudeSession(context, connection, sandbox, ready);
  await session.changeAccess();
  return session;
}

/** The CLI ignores an agent or an effort that it does not know. */
function checkChoices({ agent, effort, model = 'default' }: RunOptions, { agents, models }: Ready): void {
  const chosen = models.find(({ value, resolvedModel }) => model === value || model === resolvedModel);
  const efforts = new Set((chosen ? [chosen] : models).flatMap(({ supportedEffortLevels }) => supportedEffortLevels));
  const check = (what: string, value: string | undefined, known: string[]): void => {
    if (!value || known.includes(value)) return;
    const remedy = known.length > 0 ? `Use one of: ${known.join(', ')}.` : 'Leave it out for this model.';
    throw new FailureError('unsupported', `Claude Code has no ${what} "${value}". ${remedy}`);
  };
  const names = agents.map(({ name }) => name);
  check('agent', agent, names);
  check('effort', effort, [...efforts]);
}

/** One prompt. The CLI may answer it in several turns of its own, one more after each background sub-agent. */
interface Turn {
  uuid: string;
  /** Whether the CLI has taken up the prompt. What comes earlier belongs to a turn that it began itself. */
  started: boolean;
  clues: Clues;
  /** From the latest result; `undefined` until there is one. */
  failure?: Failure | null;
  /** The number of the last attempt at a model call, if that was refused for its credentials. */
  rejectedAttempt?: number;
  /** Why Belay cut it short. */
  cut?: Failure;
  /** By uuid: the messages that were added in mid-turn, and that the CLI has yet to take up. */
  steering: Map<string, { message: RunMessage; received(): void }>;
  isIdle: boolean;
  /** The uuid of the model's last reply. One that the CLI made up may not be saved. */
  mark?: string;
  resolve(result: TurnResult): void;
}

class ClaudeSession implements Session, Listener {
  private readonly context: SessionContext;
  private readonly connection: Connection;
  private readonly sandbox: Sandbox;
  private readonly ready: Ready;
  private readonly approvals: Approvals;
  private readonly commands: Commands;
  private readonly translator = new Translator();
  private conversationId: string | undefined;
  /** The CLI says this only when it changes, but every reply must. */
  private paysExtra = false;
  /** The CLI's shell keeps its folder between calls, and a new one would be back at the top. */
  private mayHaveChangedFolder = false;
  private turn: Turn | null = null;
  /** Set while a turn that the CLI began by itself is being ended. A prompt sent now would be folded into it. */
  private unprompted: { next?(): void } | null = null;

  constructor(context: SessionContext, connection: Connection, sandbox: Sandbox, ready: Ready) {
    this.ready = ready;
    this.context = context;
    this.connection = connection;
    this.sandbox = sandbox;
    this.commands = new Commands(context.cli.machine.platform);
    this.approvals = new Approvals(context, sandbox, this.commands);
    connection.listener = this;
  }

  runTurn(message: RunMessage): Promise<TurnResult> {
    this.sandbox.forgetFiles();
    return new Promise((resolve) => {
      const turn: Turn = { uuid: randomUUID(), started: false, clues: {}, steering: new Map(), isIdle: false, resolve };
      const send = (): void => {
        if (turn.cut) this.finish(turn, null);
        else this.connection.prompt(turn.uuid, message, !this.context.options.slashCommands && !commandOf(message));
      };
      this.turn = turn;
      if (this.unprompted) this.unprompted.next = send;
      else send();
    });
  }

  async interrupt(): Promise<void> {
    this.cut(STOPPED);
  }

  /** The CLI's interrupt leaves background commands running. */
  endTurn(): Promise<void> {
    return this.interrupt();
  }

  /** The CLI hands it to the model with the next tool result, or answers it after its reply. */
  steer(message: RunMessage, received: () => void): void {
    const [turn, uuid] = [this.turn, randomUUID()];
    if (!turn || turn.cut) return;
    turn.steering.set(uuid, { message, received });
    if (turn.started) this.connection.prompt(uuid, message, true);
  }

  async stopCommand(id: string): Promise<void> {
    await this.connection.request('stop_task', { task_id: id });
  }

  async changeChoices({ model, effort, plan }: Choices): Promise<void> {
    const { options } = this.context;
    const isReadOnly = options.access.sandbox === 'read-only';
    if (effort !== options.effort || (isReadOnly && plan !== options.plan)) {
      throw new Error('Claude Code takes that only when it starts.');
    }
    checkChoices({ ...options, model }, this.ready);
    // With no name it would go to its recommended model, and not to that of the user's settings.
    if (model) await this.connection.request('set_model', { model });
    if (isReadOnly) return;
    await this.connection.request('set_permission_mode', { mode: plan ? 'plan' : workingMode(options.access) });
    await this.changeAccess();
  }

  /** A level that only reads starts its sandbox with its first command, since many such runs have none. */
  async changeAccess(): Promise<'next-command'> {
    const [launched, access] = [this.context.options.access, this.context.access()];
    if (access.sandbox !== launched.sandbox || workingMode(access) !== workingMode(launched)) {
      throw new FailureError('unsupported', 'Claude Code takes its tools and its mode only when it starts.');
    }
    if (isSandboxed(access)) await this.sandbox.prove(access);
    if (access.sandbox !== 'read-only' && !this.context.isPlanning()) await this.sandbox.prepare(this.context.cwd);
    return 'next-command';
  }

  async writeTiming(): Promise<WriteTiming> {
    return (await hasOtherHooks(this.connection)) ? 'any-time' : 'after-waiting';
  }

  resumesWhole(): boolean {
    return !this.mayHaveChangedFolder;
  }

  close(): void {
    // The CLI would wait for them before it exits.
    for (const { id } of this.commands.running) this.stopCommand(id).catch(() => {});
  }

  async request(request: CliRequest, withdrawn: AbortSignal): Promise<object> {
    const { turn } = this;
    const isAtWork = (): boolean => turn !== null && turn === this.turn && turn.started && !turn.cut;
    if (isAtWork()) await this.context.untilToolsMayRun?.();
    // Older releases go on with the call if a hook answers with an error.
    if (isAtWork())
      return this.approvals.answer(request, withdrawn).catch((error) => refusal(request, messageOf(error)));
    return refusal(request, "Nothing can be done until the user's next message.");
  }

  message(message: Message): void {
    const { turn } = this;
    if (turn && message.type === 'command_lifecycle' && message.state !== 'queued') {
      this.followPrompt(turn, message.command_uuid, message.state === 'started');
    }
    const [contextBefore, runningBefore] = [this.translator.context, this.commands.running.length];
    if (message.type === 'rate_limit_event') this.paysExtra = message.rate_limit_info.isUsingOverage === true;
    this.commands.hearMessage(message);
    for (const event of this.translator.translate(message)) {
      this.commands.hearEvent(event);
      if (event.type === 'tool-call' && event.kind === 'run')
        this.mayHaveChangedFolder ||= /\b(?:cd|pushd|Set-Location)\b/i.test(event.title);
      if (turn?.started || event.type === 'usage' || event.type === 'notice') this.context.emit(event);
    }
    const [{ context }, { running }] = [this.translator, this.commands];
    if (context !== contextBefore) this.context.report({ context });
    if (running.length !== runningBefore) this.context.report({ background: running });
    if (turn?.started) this.follow(turn, message);
    else this.holdStill(stateOf(message));
  }

  /** The CLI has taken up a prompt, or is done with it. */
  private followPrompt(turn: Turn, uuid: string, isStarted: boolean): void {
    if (uuid !== turn.uuid) {
      const steering = turn.steering.get(uuid);
      turn.steering.delete(uuid);
      if (!steering || !isStarted) return;
      turn.isIdle = false;
      steering.received();
    } else if (isStarted) {
      turn.started = true;
      if (turn.cut) turn.steering.clear();
      for (const [id, { message }] of turn.steering) this.connection.prompt(id, message, true);
    } else if (!turn.started) this.finish(turn, STOPPED);
  }

  /** When a background command ends the CLI starts a turn by itself, but an idle run holds no lock on its folder. */
  private holdStill(state: string | null): void {
    if (state === 'running' && !this.turn && !this.unprompted) {
      this.unprompted = {};
      this.cut(STOPPED);
      this.context.emit({ type: 'notice', level: 'info', text: 'Send a message for the agent to take this up.' });
    } else if (state === 'idle') {
      const next = this.unprompted?.next;
      this.unprompted = null;
      next?.();
    }
  }

  private follow(turn: Turn, message: Message): void {
    // By now the prompt is on disk. A slash command can change the id.
    if ('session_id' in message && message.session_id && message.session_id !== this.conversationId) {
      if (this.conversationId) this.context.emit({ type: 'notice', level: 'info', text: BEGAN_ANEW });
      this.conversationId = message.session_id;
      this.context.setConversationId(message.session_id);
    }
    if (message.type === 'assistant' && !message.agent_id) {
      turn.clues.error = message.error;
      turn.rejectedAttempt = undefined;
      turn.mark = message.message.model === '<synthetic>' ? undefined : message.uuid;
    } else if (message.type === 'rate_limit_event') {
      const { status, resetsAt } = message.rate_limit_info;
      turn.clues.resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
    } else if (message.type === 'result') {
      turn.failure = resultFailure(message, turn.clues);
    } else if (message.type === 'system' && message.subtype === 'api_retry') {
      // One retry can renew an expired sign-in. The other nine take three minutes and change nothing.
      const isRejected = message.error_status === 401;
      const isAgain = turn.rejectedAttempt === message.attempt - 1;
      if (isRejected && isAgain) this.cut(signedOut('its key or sign-in was rejected'));
      turn.rejectedAttempt = isRejected ? message.attempt : undefined;
    } else if (stateOf(message) !== null) turn.isIdle = stateOf(message) === 'idle' && turn.failure !== undefined;
    // Unlike a result, `idle` waits for sub-agents and for what follows them, though not for background commands.
    if (turn.isIdle && (turn.steering.size === 0 || turn.cut)) this.finish(turn, turn.failure ?? null);
  }

  private cut(cause: Failure): void {
    if (this.turn) this.turn.cut ??= cause;
    // It fails only when the process has gone, which the host sees for itself.
    this.connection.request('interrupt', { cancel_queued: true }).catch(() => {});
  }

  private finish(turn: Turn, outcome: Failure | null): void {
    const failure = turn.cut ?? outcome;
    for (const warning of this.commands.takeWarnings()) this.context.emit(warning);
    if (this.paysExtra) this.context.emit({ type: 'notice', level: 'warning', text: PAYS_EXTRA });
    this.context.report({ mark: turn.mark });
    this.turn = null;
    turn.resolve(failure ? { ok: false, failure } : { ok: true });
  }
}

function stateOf(message: Message): string | null {
  return message.type === 'system' && message.subtype === 'session_state_changed' ? message.state : null;
}
