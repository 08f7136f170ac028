import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { type Access, READ_ONLY } from '../../../shared/access.ts';
import type { Answer } from '../../../shared/approval.ts';
import type { AgentEvent } from '../../../shared/event.ts';
import { type Failure, messageOf, toFailure } from '../../../shared/failure.ts';
import { commandOf, type Message } from '../../../shared/message.ts';
import { sandboxInstructions } from '../../approvals/confinement/instructions.ts';
import type { Choices, Session, SessionContext, TurnResult, WriteTiming } from '../provider.ts';
import { findBlock } from '../sandbox-blocks.ts';
import { type CustomAgent, findAgent } from './agents.ts';
import { toPrompt } from './approvals.ts';
import { Connection, type Listener, RequestId } from './connection.ts';
import { Gate, HOW_TO_LEAVE } from './gate.ts';
import { type HookAnswer, type HookCall, type HookFiles, HookRelay, writeHook } from './hook-relay.ts';
import { inputOf, skillInputOf } from './input.ts';
import { describeTool, shellScript, type ToolItem, withoutPrefix } from './items.ts';
import { checkChoice, readModels } from './models.ts';
import { Outcomes } from './outcomes.ts';
import { readPatch } from './patch.ts';
import { askPermissionHooks } from './permission-hooks.ts';
import { readSavedRules, type SavedRules } from './saved-rules.ts';
import { Terminals } from './terminals.ts';
import { addDenial, addMessage, hookFailure, openThread, type Thread } from './thread.ts';
import { Translator } from './translator.ts';

const Addressed = z.object({ threadId: z.string() });
const ThreadRead = z.object({
  thread: z.object({ agentRole: z.string().nullish(), agentNickname: z.string().nullish() }),
});
const TurnStarted = z.object({ turn: z.object({ id: z.string() }) });
const UserMessage = z.object({ item: z.object({ type: z.literal('userMessage'), clientId: z.string() }) });
const Resolved = z.object({ requestId: RequestId });

const STOPPED: Failure = { kind: 'stopped', message: 'The turn was stopped.' };
const READ_ONLY_DENIAL: Answer = { verdict: 'deny', message: 'You may only read. Do not try another way to write.' };

export async function openSession(context: SessionContext): Promise<Session> {
  const { cli, options } = context;
  const [rules, hook, agent] = await Promise.all([
    readSavedRules(context),
    writeHook(context.writeScratchFile, cli.machine.platform),
    options.agent ? findAgent(cli, options.agent) : undefined,
  ]);
  if (agent?.sandbox_mode === 'read-only' && context.access().sandbox !== 'read-only') {
    const text = `The file of the agent "${agent.name}" makes it read-only, so this run can change nothing.`;
    context.emit({ type: 'notice', level: 'warning', text });
  }
  const session = new CodexSession(context, rules, hook, agent);
  await session.open();
  return session;
}

class CodexSession implements Session, Listener {
  readonly #context: SessionContext;
  readonly #hasSavedRules: boolean;
  readonly #agent: CustomAgent | undefined;
  readonly #gate: Gate;
  readonly #relay: HookRelay;
  readonly #outcomes: Outcomes;
  readonly #translator: Translator;
  readonly #connection: Connection;
  readonly #pending = new Map<RequestId, AbortController>();
  readonly #introduced = new Set<string>();
  readonly #terminals: Terminals;
  /** By message id: what to call once the model has it. */
  readonly #steering = new Map<string, () => void>();
  /** The id of the turn in progress, once Codex has begun it. */
  #turnId = Promise.withResolvers<string>();
  #choices: Choices;
  #keepsCommands = false;
  #thread!: Thread;
  /** Codex saves a conversation with its first turn. */
  #savedAs: string | null;
  #knowsSandbox = false;
  #cutShort: Failure | undefined;
  #settled = Promise.withResolvers<TurnResult>();

  constructor(context: SessionContext, rules: SavedRules, hook: HookFiles, agent: CustomAgent | undefined) {
    this.#agent = agent;
    this.#context = context;
    this.#savedAs = context.conversationId;
    this.#choices = context.options;
    this.#hasSavedRules = rules.loaded.length > 0;
    this.#gate = new Gate(context, rules, () => this.#thread);
    this.#outcomes = new Outcomes(context.cli.machine.platform);
    this.#translator = new Translator((id) => this.#gate.prefixOf(id));
    this.#connection = new Connection(context.cli, hook.args, this);
    this.#relay = new HookRelay(this.#connection, hook.folder, (call) => this.#onHookCall(call));
    this.#terminals = new Terminals({
      connection: this.#connection,
      titleOf: (id) => {
        const call = this.#translator.tools.get(id);
        return call && describeTool(call.item, this.#gate.prefixOf(id)).title;
      },
      report: (background) => context.report({ background }),
    });
    void this.#connection.lost.then((why) => this.#settled.resolve({ ok: false, failure: toFailure(why) }));
  }

  async open(): Promise<void> {
    await this.#connection.initialize(this.#context.isSpare);
    await this.#openThread();
  }

  async runTurn(message: Message): Promise<TurnResult> {
    this.#cutShort = undefined;
    this.#keepsCommands = false;
    this.#turnId = Promise.withResolvers();
    const command = commandOf(message);
    const isCompaction = command?.name === 'compact';
    const input =
      command && !isCompaction ? await skillInputOf(this.#connection, this.#context.cwd, message) : inputOf(message);
    await this.#prepareThread();
    if (this.#cutShort) return { ok: false, failure: this.#cutShort };
    this.#settled = Promise.withResolvers();
    this.#translator.result = undefined;
    const { id, model, effort, permissions } = this.#thread;
    if (isCompaction) await this.#compact(command.args);
    else
      await this.#connection.request('turn/start', {
        threadId: id,
        input,
        collaborationMode: {
          mode: this.#context.isPlanning() ? 'plan' : 'default',
          settings: { model, reasoning_effort: effort, developer_instructions: null },
        },
        permissions,
      });
    const result = await this.#settled.promise;
    this.#steering.clear();
    this.#terminals.release();
    this.#relay.forgetRunning();
    for (const warning of this.#outcomes.takeWarnings()) this.#context.emit(warning);
    await this.#rest(':read-only');
    return this.#cutShort ? { ok: false, failure: this.#cutShort } : result;
  }

  steer(message: Message, received: () => void): void {
    this.#steering.set(message.id, received);
    const steer = (expectedTurnId: string): Promise<unknown> =>
      this.#connection.request('turn/steer', {
        threadId: this.#thread.id,
        expectedTurnId,
        clientUserMessageId: message.id,
        input: inputOf(message),
      });
    // Codex refuses it if the turn is over or only compacts, and it then gets a turn of its own.
    this.#turnId.promise.then(steer).catch(() => {});
  }

  /** Plan mode is read at each turn. */
  async changeChoices(choices: Choices): Promise<void> {
    const { model = this.#thread.model, effort } = choices;
    if ((!choices.model && this.#choices.model) || (!effort && this.#choices.effort)) {
      throw new Error('Codex applies its defaults only when it opens a conversation.');
    }
    if (model !== this.#thread.model || effort !== this.#choices.effort) {
      const models = await readModels(this.#connection, true);
      checkChoice(choices, { model, reasoningEffort: effort }, models);
      const efforts = models.find(({ id }) => id === model)?.efforts;
      this.#thread.effort = effort ?? efforts?.find((each) => each === this.#thread.effort) ?? null;
      this.#thread.model = model;
      this.#translator.model = model;
    }
    this.#choices = choices;
  }

  endTurn(): Promise<void> {
    this.#keepsCommands = true;
    return this.#cutTurns();
  }

  stopCommand(id: string): Promise<void> {
    return this.#terminals.stop(id);
  }

  /** Only under `ask` does every tool that writes come to Belay first. A thread that is opened anew may have new hooks. */
  async writeTiming(): Promise<WriteTiming> {
    const { access, startsPrograms } = this.#thread;
    if (startsPrograms || !isDeepStrictEqual(access, this.#access)) return 'any-time';
    return access.approvals === 'ask' ? 'after-waiting' : 'in-tools';
  }

  resumesWhole(): boolean {
    return true;
  }

  close(): void {
    if (this.#thread.access.sandbox === 'workspace-write') void this.#rest(':workspace');
  }

  interrupt(): Promise<void> {
    this.#keepsCommands = false;
    return this.#cutTurns();
  }

  async #cutTurns(): Promise<void> {
    this.#cutShort ??= STOPPED;
    const { root, working, subAgents } = this.#translator;
    // They are picked now: once the turn has ended, all count as background commands.
    const stopped = this.#keepsCommands ? this.#terminals.stopAwaited() : undefined;
    // A turn may end by itself meanwhile, and then there is nothing to interrupt.
    await Promise.allSettled([
      stopped,
      ...[...working].map(([threadId, turnId]) => this.#interruptTurn(threadId, turnId)),
    ]);
    if (stopped) return;
    // An interrupt leaves commands running.
    const clean = (threadId?: string): Promise<unknown> =>
      this.#connection.request('thread/backgroundTerminals/clean', { threadId });
    await Promise.allSettled([root, ...subAgents.keys()].map(clean));
  }

  onNotification(method: string, params: unknown): void {
    if (this.#relay.onNotification(method, params)) return;
    const translator = this.#translator;
    for (const event of translator.translate(method, params)) {
      this.#emit(event);
      if (event.type === 'sub-agent' && !this.#introduced.has(event.id)) void this.#introduce(event.id);
    }
    this.#terminals.hear(method, params);
    if (method === 'item/completed') this.#steering.get(UserMessage.safeParse(params).data?.item.clientId ?? '')?.();
    if (method === 'thread/tokenUsage/updated' && translator.context)
      this.#context.report({ context: translator.context });
    if (method === 'serverRequest/resolved') {
      this.#pending.get(Resolved.safeParse(params).data?.requestId ?? '')?.abort();
    } else if (method === 'turn/started') {
      const threadId = Addressed.safeParse(params).data?.threadId ?? '';
      if (threadId === translator.root) {
        this.#savedAs = threadId;
        this.#context.setConversationId(threadId);
        const mark = TurnStarted.safeParse(params).data?.turn.id;
        if (mark) this.#turnId.resolve(mark);
        this.#context.report({ mark });
      }
      if (this.#cutShort) void this.#cutTurns();
    } else if (method === 'item/started') this.#checkGate();
    if (translator.result && translator.working.size === 0) this.#settled.resolve(translator.result);
  }

  async onRequest(method: string, params: unknown, id: RequestId): Promise<unknown> {
    const withdrawn = new AbortController();
    this.#pending.set(id, withdrawn);
    try {
      return await this.#answer(method, params, withdrawn.signal);
    } catch (error) {
      const why = error instanceof z.ZodError ? 'Belay cannot read it.' : messageOf(error);
      this.#context.emit({ type: 'notice', level: 'warning', text: `Codex's request ${method} was refused. ${why}` });
      throw error;
    } finally {
      this.#pending.delete(id);
    }
  }

  /** Codex's plan mode does not stop writes. */
  get #access(): Access {
    return this.#context.isPlanning() || this.#agent?.sandbox_mode === 'read-only' ? READ_ONLY : this.#context.access();
  }

  #emit(event: AgentEvent): void {
    if (this.#thread?.boundary) this.#outcomes.follow(event);
    this.#context.emit(event);
  }

  async #openThread(): Promise<void> {
    const access = this.#access;
    const { model, effort } = this.#choices;
    const context = { ...this.#context, options: { ...this.#context.options, model, effort } };
    this.#thread = await openThread(this.#connection, context, {
      access,
      conversationId: this.#savedAs,
      hasSavedRules: this.#hasSavedRules,
      isReload: this.#translator.root !== undefined,
      agent: this.#agent,
      needsHook: this.#gate.isNeededAt(access),
    });
    this.#translator.root = this.#thread.id;
    this.#translator.model = this.#thread.model;
    this.#knowsSandbox = false;
  }

  async #compact(focus: string): Promise<void> {
    if (focus)
      this.#context.emit({ type: 'notice', level: 'warning', text: 'Codex takes no instructions for compacting.' });
    await this.#connection.request('thread/compact/start', { threadId: this.#thread.id });
    this.#knowsSandbox = false;
  }

  async #prepareThread(): Promise<void> {
    // After a plan. A thread that only switched profiles would keep the old one's denied paths, and with them
    // have no network. So it is loaded anew, which Codex does for a thread that nobody follows.
    if (!isDeepStrictEqual(this.#thread.access, this.#access)) {
      await this.#connection.request('thread/unsubscribe', { threadId: this.#thread.id });
      await this.#openThread();
    }
    const { id, access, boundary } = this.#thread;
    if (!boundary || this.#knowsSandbox) return;
    const text = sandboxInstructions(boundary, access.sandbox === 'read-only' ? null : HOW_TO_LEAVE);
    await addMessage(this.#connection, id, 'developer', text);
    this.#knowsSandbox = true;
  }

  /** Codex saves the name of a thread's profile, and by itself cannot resume one of Belay's. So it rests in its own. */
  async #rest(permissions: ':read-only' | ':workspace'): Promise<void> {
    const { id: threadId, access, permissions: working } = this.#thread;
    if (access.sandbox === 'danger-full-access' && working.startsWith(':')) return;
    // If the process has gone, the turn has failed for that reason.
    await this.#connection.request('thread/settings/update', { threadId, permissions }).catch(() => {});
  }

  async #onHookCall(call: HookCall): Promise<HookAnswer> {
    const { tool_use_id: id, tool_name: tool, tool_response: output } = call;
    const agentId = this.#translator.agentId(call.agent_id);
    const { cwd, cli } = this.#context;
    // Codex makes no item for a call that a hook refuses, nor for a command that its sandbox stops at once.
    const report = (status: 'denied' | 'failed', text: string): void => {
      const { command } = call.tool_input;
      const changes = tool === 'Bash' ? null : readPatch(command, cwd);
      const title = changes?.map(({ path }) => path).join(', ') ?? withoutPrefix(command, this.#gate.prefixOf(id));
      this.#emit({ type: 'tool-call', id, kind: changes ? 'edit' : 'run', title, agentId });
      if (changes) this.#emit({ type: 'diff', id, changes, agentId });
      this.#emit({ type: 'tool-result', id, status, output: text, agentId });
    };
    if (call.hook_event_name === 'PreToolUse') {
      const answer = await this.#gate.admit(call, agentId);
      if (answer.refusal !== undefined) report('denied', answer.refusal);
      return answer;
    }
    if (!this.#thread.boundary) return {};
    if (!this.#translator.hasSeen(id)) report('failed', output);
    const mayLeave = this.#thread.access.sandbox !== 'read-only' && findBlock(output, cli.machine.platform);
    return mayLeave ? { advice: `If the sandbox stopped something that you need, ${HOW_TO_LEAVE}.` } : {};
  }

  /** No notification has a sub-agent's role. One that cannot be read goes without. */
  async #introduce(threadId: string): Promise<void> {
    this.#introduced.add(threadId);
    const reply = await this.#connection.read('thread/read', { threadId }, ThreadRead).catch(() => undefined);
    if (!reply || this.#cutShort) return;
    const { agentRole, agentNickname } = reply.thread;
    this.#context.emit(this.#translator.describeSubAgent(threadId, agentRole ?? undefined, agentNickname ?? undefined));
  }

  async #interruptTurn(threadId: string, turnId: string | null): Promise<void> {
    if (turnId) await this.#connection.request('turn/interrupt', { threadId, turnId });
  }

  async #answer(method: string, params: unknown, withdrawn: AbortSignal): Promise<unknown> {
    const { threadId } = Addressed.parse(params);
    const { cwd } = this.#context;
    const calls = this.#translator.tools;
    const tools = [...calls.values()].flatMap((call) => (call.threadId === threadId ? call.item : []));
    const prefixOf = (id: string): string => this.#gate.prefixOf(id);
    const { request, acts, script, reply } = toPrompt(method, params, { cwd, tools, prefixOf });
    const readsOnly = [this.#thread.access, this.#access].some(({ sandbox }) => sandbox === 'read-only');
    const decision =
      acts && readsOnly
        ? READ_ONLY_DENIAL
        : ((await askPermissionHooks(this.#context, this.#thread.permissionHooks, this.#thread, request)) ??
          (await this.#gate.ask({ ...request, agentId: this.#translator.agentId(threadId) }, script, withdrawn)));
    if (request.kind === 'command' && (request.reason || request.note))
      this.#outcomes.asked(request.toolId ?? '', request.command);
    if (decision.verdict === 'deny' && !decision.withdrawn && !this.#cutShort) {
      const call = calls.get(request.toolId ?? '');
      if (call) call.denied = true;
      if (decision.message) await this.#explainDenial(threadId, decision.message);
    }
    return reply(decision);
  }

  async #explainDenial(threadId: string, reason: string): Promise<void> {
    const tell = (id: string, whose: string): Promise<void> => addDenial(this.#connection, id, whose, reason);
    const warn = (text: string): void => this.#context.emit({ type: 'notice', level: 'warning', text });
    const { root = threadId } = this.#translator;
    await tell(threadId, 'Your')
      .catch(async (error) => {
        if (threadId === root) throw error;
        await tell(root, "A sub-agent's");
        warn('Codex lets no one write to this sub-agent, so the reason went to the main agent.');
      })
      .catch((error) => warn(`The reason for the denial did not reach the agent. ${messageOf(error)}`));
  }

  #checkGate(): void {
    const isBypassing = ({ item }: { item: ToolItem }): boolean =>
      item.type === 'commandExecution' && this.#gate.wasBypassed(item.id, shellScript(item.command));
    if (this.#cutShort || ![...this.#translator.tools.values()].some(isBypassing)) return;
    this.#cutShort = toFailure(hookFailure("A command got past Belay's hook"));
    void this.interrupt();
  }
}
